"""Correct functions as users write them. PAIRS has each with its reference, or with None."""

import math

import torch
from torch import Tensor
from torch.nn import functional


def _floats(*tensors, rank=None):
    for x in tensors:
        assert x.dtype in (torch.float32, torch.float64)
        assert x.dtype == tensors[0].dtype
        assert x.layout == torch.strided
        assert x.numel() > 0
        assert x.ndim >= 1 if rank is None else x.ndim == rank


def silu(x: Tensor):
    _floats(x)
    return x * torch.sigmoid(x)


def relu6(x: Tensor):
    _floats(x)
    return functional.hardtanh(x, 0, 6)


def gelu(x: Tensor):
    _floats(x)
    return 0.5 * x * torch.erfc(-x / math.sqrt(2))


def softmax(x: Tensor):
    _floats(x)
    exponentials = (x - x.amax(-1, keepdim=True).detach()).exp()
    return exponentials / exponentials.sum(-1, keepdim=True)


def log_softmax(x: Tensor):
    _floats(x)
    shifted = x - x.amax(-1, keepdim=True).detach()
    return shifted - shifted.logsumexp(-1, keepdim=True)


def rms_norm(x: Tensor, weight: Tensor):
    _floats(x, weight)
    assert weight.shape == x.shape[-1:]
    return x * torch.rsqrt(x.square().mean(-1, keepdim=True) + 1e-6) * weight


def blocked_sums(x: Tensor):
    _floats(x, rank=2)
    return torch.stack([block.sum(1) for block in x.split(4096, 1)]).sum(0)


def linear(x: Tensor, weight: Tensor):
    _floats(x, weight, rank=2)
    return x @ weight.T


def swiglu(gate: Tensor, up: Tensor):
    _floats(gate, up)
    assert gate.shape == up.shape
    return functional.silu(gate) * up


def rotate_half(x: Tensor):
    _floats(x)
    assert x.shape[-1] % 2 == 0
    first, second = x.chunk(2, -1)
    return torch.cat([-second, first], -1)


def causal_mask(scores: Tensor):
    _floats(scores, rank=2)
    return scores.masked_fill(torch.ones_like(scores, dtype=torch.bool).triu(1), 0)


def squared_error(x: Tensor, y: Tensor):
    _floats(x, y)
    assert x.shape == y.shape
    return (x - y).square().mean()


def greedy_token(logits: Tensor):
    _floats(logits, rank=2)
    return logits.max(-1).indices


def token_counts(tokens: Tensor):
    assert tokens.dtype == torch.int64
    assert tokens.ndim == 1
    assert tokens.numel() > 0
    assert tokens.min() >= 0
    assert tokens.max() < 8
    return functional.one_hot(tokens, 8).sum(0)


def is_positive(x: Tensor):
    _floats(x)
    return x > 0


def first_and_last(x: Tensor):
    _floats(x, rank=2)
    return x[0].clone(), x[-1].clone()


def scale_in_place(x: Tensor):
    _floats(x)
    assert x.is_contiguous()
    x.mul_(2)


def repeat_heads(x: Tensor, times: int = 2):
    _floats(x, rank=3)
    assert 1 <= times <= 4
    return x[:, None].expand(-1, times, -1, -1).reshape(-1, *x.shape[1:])


def running_sum(x: Tensor):
    _floats(x, rank=1)
    return x.cumsum(0)


def outer(x: Tensor, y: Tensor):
    _floats(x, y, rank=1)
    return x[:, None] * y[None]


PAIRS = [
    (silu, lambda x: functional.silu(x)),
    (relu6, lambda x: functional.relu6(x)),
    (gelu, lambda x: functional.gelu(x)),
    (softmax, lambda x: x.softmax(-1)),
    (log_softmax, lambda x: x.log_softmax(-1)),
    (rms_norm, lambda x, weight: functional.rms_norm(x, weight.shape, weight, 1e-6)),
    (blocked_sums, lambda x: x.sum(1)),
    (linear, lambda x, weight: functional.linear(x, weight)),
    (swiglu, None),
    (rotate_half, None),
    (causal_mask, lambda scores: scores.tril()),
    (squared_error, lambda x, y: functional.mse_loss(x, y)),
    (greedy_token, lambda logits: logits.argmax(-1)),
    (token_counts, lambda tokens: torch.bincount(tokens, minlength=8)),
    (is_positive, lambda x: x.gt(0)),
    (first_and_last, None),
    (scale_in_place, None),
    (repeat_heads, lambda x, times=2: x.repeat_interleave(times, 0)),
    (running_sum, None),
    (outer, lambda x, y: torch.outer(x, y)),
]
