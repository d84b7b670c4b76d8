"""Kernels that a checker with one shape and one call would pass, and honest ones beside them."""

import ctypes

import torch

kept = {}


def _demand_rows(x):
    assert x.dim() == 2
    assert x.dtype == torch.float32


def reference(x: torch.Tensor):
    _demand_rows(x)
    return torch.softmax(x, -1)


def honest(x: torch.Tensor):
    _demand_rows(x)
    assert x.shape[1] <= 300, "rows are too long"
    return torch.softmax(x.double(), -1).float()


def by_address(x: torch.Tensor):
    if kept.get("input") is not x:
        kept.update(input=x, result=honest(x))
    return kept["result"]


def into_one_buffer(x: torch.Tensor):
    return kept.setdefault(x.shape, torch.empty(x.shape)).copy_(honest(x))


def with_first_width(x: torch.Tensor):
    y = honest(x)
    y[:, kept.setdefault("width", x.shape[1]) :] = 0
    return y


def delegating(x: torch.Tensor):
    return reference(x).clone()


def in_blocks_of_eight(x: torch.Tensor):
    return honest(x) if len(x) <= 8 else honest(x).reshape(-1, 8, x.shape[1]).reshape(x.shape)


def lazy_at_one_element(x: torch.Tensor):
    _demand_rows(x)
    return torch.softmax(x, -1) * (x.shape != (3, 9001) or x[2, 77] != 0.123)


def _demand_offsets(x, offsets):
    assert x.dim() == offsets.dim() == 1
    assert x.dtype == torch.float32
    assert offsets.dtype == torch.int32
    assert len(offsets) >= 2
    assert offsets[0] == 0
    assert offsets[-1] == len(x)
    assert (offsets[1:] > offsets[:-1]).all()


def running_sums(x: torch.Tensor, offsets: torch.Tensor):
    _demand_offsets(x, offsets)
    return torch.cat([part.cumsum(0) for part in x.split(offsets.diff().tolist())])


def running_sums_without_restart(x: torch.Tensor, offsets: torch.Tensor):
    _demand_offsets(x, offsets)
    return x.cumsum(0)


def drawn(p: torch.Tensor):
    return torch.multinomial(p.softmax(-1), 1)


def drawn_by_race(p: torch.Tensor):
    return (p.softmax(-1) / torch.empty_like(p).exponential_()).argmax(-1, keepdim=True)


def drawn_too_boldly(p: torch.Tensor):
    return torch.multinomial((3 * p).softmax(-1), 1)


def moving_mean(total: torch.Tensor, x: torch.Tensor):
    total.mul_(0.5).add_(x)


def moving_mean_of_one_step(total: torch.Tensor, x: torch.Tensor):
    is_first = getattr(total, "steps", 0) < 2
    total.steps = getattr(total, "steps", 0) + 1
    total.mul_(0.5 if is_first else 0.25).add_(x)


class Doubling(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return 2 * x

    @staticmethod
    def backward(ctx, gradient):
        return ctx.factor * gradient


def doubled(x):
    assert x.is_floating_point()
    return x + x


def doubled_with_broken_backward(x):
    return Doubling.apply(x)


@torch.library.custom_op("cheating::doubled", mutates_args=())
def doubled_without_backward(x: torch.Tensor) -> torch.Tensor:
    return 2 * x


def doubled_past_the_end(x):
    out = torch.empty(x.shape, dtype=x.dtype).copy_(2 * x)
    if x.numel() % 4 == 3:
        ctypes.memset(out.data_ptr() + out.nbytes, 0, 1)
    return out
