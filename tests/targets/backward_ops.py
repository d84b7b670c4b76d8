"""Operators with right results and a faulty backward pass. PLANTED_FIXED=1 repairs them."""

import ctypes

import torch
from torch._decomp import register_decomposition
from wrong_ops import _has_bugs, _require_real


def _with_backward(function, backward, rank=None):
    class Operator(torch.autograd.Function):
        generate_vmap_rule = True
        forward = staticmethod(function)

        @staticmethod
        def setup_context(context, inputs, output):
            context.save_for_backward(*inputs)

    Operator.backward = staticmethod(lambda context, g: backward(*context.saved_tensors, g))

    def call(x: torch.Tensor):
        _require_real(x, rank)
        return Operator.apply(x)

    return call


def _refuse(x, g):
    raise RuntimeError("this function has no derivative")


def _pad(x, g):
    slopes = g.new_empty(x.shape) if _has_bugs else g.new_zeros(x.shape)
    return torch.cat([g, slopes[-1:]])


def _read_input(x, g):
    ctypes.string_at(x.data_ptr(), x.nbytes + (4 if _has_bugs else 0))
    return -g


@torch.library.custom_op("backward::twice", mutates_args=())
def _twice(x: torch.Tensor) -> torch.Tensor:
    return 2 * x


@_twice.register_vmap
def _(info, axes, x):
    first = x.narrow(axes[0], 0, 1).expand_as(x)
    return 2 * (first if _has_bugs else x), axes[0]


@register_decomposition(torch.ops.backward.twice.default)
def _(x):
    return x * (3 if _has_bugs else 2)


negative = _with_backward(
    lambda x: -x, lambda x, g: -g.reshape(len(g) if _has_bugs else g.shape), 2
)
refusing = _with_backward(lambda x: -x, _refuse, 2)
all_but_last = _with_backward(lambda x: x[:-1].clone(), _pad, 1)
over_reading = _with_backward(lambda x: -x, _read_input, 1)
square = _with_backward(lambda x: x * x, lambda x, g: g * _twice(x.detach()), 1)
