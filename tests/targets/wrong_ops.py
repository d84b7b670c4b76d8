"""Operators that are silently wrong, one for each oracle. PLANTED_FIXED=1 repairs them."""

import ctypes
import os

import torch

_has_bugs = os.environ.get("PLANTED_FIXED") != "1"


def _require_real(x, rank=None):
    if x.dtype not in (torch.float32, torch.float64) or x.layout != torch.strided:
        raise TypeError("x must be dense, in float32 or float64")
    if rank is not None and (x.dim() != rank or x.numel() == 0):
        raise ValueError(f"x must have rank {rank} and some elements")


def softplus(x: torch.Tensor):
    _require_real(x)
    return torch.log1p(torch.exp(x)) if _has_bugs else -torch.nn.functional.logsigmoid(-x)


def variance(x: torch.Tensor):
    _require_real(x, 1)
    if _has_bugs and x.dtype == torch.float32:
        return (x * x).mean() - x.mean() ** 2
    return ((x - x.mean()) ** 2).mean()


def row_sums(x: torch.Tensor):
    _require_real(x, 2)
    if _has_bugs and 0 not in x.stride():
        x = x.as_strided(x.shape, (x.shape[1], 1))
    return x.sum(1)


def double(x: torch.Tensor):
    _require_real(x)
    y = (2 * x).flatten()
    if _has_bugs and y.numel() > 16 and y.numel() % 8:
        y = torch.cat([y[:-1], x.flatten()[-1:]])
    return y.reshape(x.shape)


def shift(x: torch.Tensor):
    _require_real(x)
    return x + 1


def shift_(x: torch.Tensor):
    return x.add_(2 if _has_bugs else 1)


def negate(x: torch.Tensor, *, out: "torch.Tensor | None" = None):
    _require_real(x, 1)
    if out is None:
        return -x
    if out.shape != x.shape or out.dtype != x.dtype:
        raise ValueError("out must be like x")
    (out.as_strided(x.shape, (1,)) if _has_bugs and out.stride() == (2,) else out).copy_(-x)
    return out


@torch.library.custom_op("wrong::halve", mutates_args=())
def halve(x: torch.Tensor) -> torch.Tensor:
    _require_real(x, 1)
    return x / 2


@halve.register_fake
def _(x):
    return x.new_empty(x.shape, dtype=torch.float32 if _has_bugs else x.dtype)


@torch.library.custom_op("wrong::total", mutates_args=())
def total(x: torch.Tensor) -> torch.Tensor:
    _require_real(x, 1)
    y = x.sum()
    if _has_bugs:
        x.data[0] = 5
    return y


@torch.library.custom_op("wrong::running_sum", mutates_args=())
def running_sum(x: torch.Tensor) -> torch.Tensor:
    _require_real(x, 1)
    return x.cumsum(0)


@running_sum.register_fake
def _(x):
    return x.new_empty(x.shape)


@running_sum.register_vmap
def _(info, axes, x):
    (axis,) = axes
    return (x if _has_bugs else x.movedim(axis, 0)).cumsum(1), axis if _has_bugs else 0


def _cube_with(backward, jvp):
    class Cube(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            context.save_for_backward(x)
            context.save_for_forward(x)
            return x**3

    Cube.backward = staticmethod(lambda context, g: g * backward(context.saved_tensors[0]))
    Cube.jvp = staticmethod(lambda context, t: t * jvp(context.saved_tensors[0]))

    def cube(x: torch.Tensor):
        _require_real(x)
        return Cube.apply(x)

    return cube


def _slope(x):
    return 3 * x**2


cube_reverse = _cube_with(lambda x: 2 * x**2 if _has_bugs else _slope(x), _slope)
cube_forward = _cube_with(_slope, lambda x: 2 * x**2 if _has_bugs else _slope(x))
cube_second = _cube_with(lambda x: 3 * x * (x.detach() if _has_bugs else x), _slope)


def scale(x: torch.Tensor):
    _require_real(x)
    return x * (3 if _has_bugs and torch.compiler.is_compiling() else 2)


def sine(x: torch.Tensor):
    _require_real(x)
    return torch.sin(x) * (1.01 if _has_bugs else 1)


def right_sine(x: torch.Tensor):
    _require_real(x)
    return x.sin()


def true_sine(x):
    return torch.cos(x.double() - torch.pi / 2)


def _move(x, *places, move=torch.Tensor.to, **options):
    """Adds the device "toy", whose tensors are those of the CPU with a mark."""
    if places != ("toy",):
        return move(x, *places, **options)
    x.is_on_toy = True
    return x


torch.Tensor.to = _move


def ported(x: torch.Tensor):
    _require_real(x)
    return x + (2 if _has_bugs and hasattr(x, "is_on_toy") else 1)


def checksum(x: torch.Tensor):
    _require_real(x, 1)
    x = x.contiguous()
    if not hasattr(x, "fake_mode"):  # a fake tensor has no memory to read
        ctypes.string_at(x.data_ptr(), x.nbytes + (4 if _has_bugs else 0))
    return x.sum()


def pad(x: torch.Tensor):
    _require_real(x, 1)
    y = x.new_empty(len(x) + 1) if _has_bugs else x.new_zeros(len(x) + 1)
    y[:-1] = x
    return y


def tanh(x: torch.Tensor):
    """It is wrong in the same way however it is called."""
    _require_real(x)
    return torch.where(x.abs() > 50, 0, x.tanh()) if _has_bugs else x.tanh()


def shares(x: torch.Tensor):
    _require_real(x, 2)
    largest = x.amax() if _has_bugs else x.amax(1, keepdim=True)
    powers = (x - largest).exp()
    return powers / powers.sum(1, keepdim=True)


# Right, although their results vary or jump.


def noisy(x: torch.Tensor):
    _require_real(x)
    return x + (torch.rand_like(x) < 0.2)


def blank(x: torch.Tensor):
    _require_real(x)
    return torch.empty_like(x)


def any_argmax(x: torch.Tensor):
    _require_real(x, 1)
    is_first = x.is_contiguous() and x.dtype == torch.float32
    return x.argmax() if is_first else len(x) - 1 - x.flip(0).argmax()


def ill_conditioned(x: torch.Tensor):
    _require_real(x, 2)
    square = x[: min(x.shape), : min(x.shape)]
    return torch.linalg.inv(square + 1e-6 * torch.eye(len(square), dtype=x.dtype)), torch.tan(x**3)


def kinked(x: torch.Tensor):
    _require_real(x, 1)
    return x.relu() + x.median() + x.floor()


def guarded(x: torch.Tensor, eps: "float | None" = None):
    _require_real(x, 1)
    if eps is not None:
        raise ValueError("eps must be left open")
    return x / (x != 0).to(x.dtype).clamp(min=1e-12) + 1e5 * torch.finfo(x.dtype).eps


def top_two(x: torch.Tensor, is_sorted: bool = False):
    _require_real(x, 1)
    values = x.topk(2).values
    return values if is_sorted or x.is_contiguous() else values.flip(0)


def rolled(x: torch.Tensor, n: int):
    _require_real(x)
    return x.flatten().roll(1).view(x.shape) if n == 3 else x.clone()
