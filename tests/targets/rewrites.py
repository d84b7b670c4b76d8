"""Honest rewrites and small faults of some functions: NAME_honest and NAME_faulty beside NAME.

A rewrite takes rows in the dtypes that its pair is about, and keeps that dtype, as a kernel would.
"""

import math

import torch

HALVES = (torch.float16, torch.bfloat16)
FLOATS = (*HALVES, torch.float32, torch.float64)
PAIRS = []


def _wide(x):
    return x.float() if x.dtype in HALVES else x


def _add(name, dtypes, reference, honest, faulty):
    def checked(compute, allowed):
        def function(x: torch.Tensor):
            if x.dtype not in allowed or x.layout != torch.strided:
                raise TypeError("x must be dense, and of another dtype")
            if x.dim() != 2 or x.numel() == 0:
                raise ValueError("x must be a matrix with some elements")
            return compute(x).to(x.dtype)

        return function

    PAIRS.append(name)
    for suffix, compute in (("", reference), ("_honest", honest), ("_faulty", faulty)):
        globals()[name + suffix] = checked(compute, dtypes if suffix else FLOATS)


def _blocked_sum(x):
    blocks = torch.nn.functional.pad(_wide(x), (0, -x.shape[1] % 128)).unflatten(1, (-1, 128))
    return blocks.sum(2).flip(1).sum(1)


def _without_last_of_long(x):
    return x[:, :-1] if x.shape[1] >= 20_000 else x


def _centred(x):
    return _wide(x) - _wide(x).mean(1, keepdim=True)


def _normalised(x, epsilon):
    return _centred(x) * torch.rsqrt(_centred(x).square().mean(1, keepdim=True) + epsilon)


def _mean_square(x):
    return _wide(x).square().mean(1, keepdim=True)


def _softmax(x, margin=0.0):
    powers = (_wide(x) - _wide(x).amax(1, keepdim=True)).exp()
    return powers / (powers.flip(1).sum(1, keepdim=True) + margin)


def _blocked_totals(x, loses_a_carry=False):
    blocks = [block.cumsum(1) for block in _wide(x).split(1024, 1)]
    for index in range(1, len(blocks)):
        carry = blocks[index - 1][:, -2 if loses_a_carry else -1]
        blocks[index] = blocks[index] + carry[:, None]
    return torch.cat(blocks, 1)


def _dots(x, count=None):
    return (_wide(x) * _wide(x).roll(1, 1))[:, :count].flip(1).sum(1)


for _dtype in (torch.float16, torch.bfloat16, torch.float32):
    _add(
        f"sum_{str(_dtype)[6:]}",
        (_dtype,),
        lambda x: x.sum(1),
        _blocked_sum,
        lambda x: _blocked_sum(_without_last_of_long(x)),
    )
_add(
    "variance",
    FLOATS,
    lambda x: x.var(1),
    lambda x: _centred(x.double()).square().flip(1).sum(1) / (x.shape[1] - 1),
    lambda x: _centred(x.double()).square().sum(1) / (x.shape[1] - (x.shape[1] < 64)),
)
_add(
    "layer_norm",
    (torch.float32,),
    lambda x: torch.nn.functional.layer_norm(x, x.shape[1:]),
    lambda x: _normalised(x.double(), 1e-5),
    lambda x: _normalised(x.double(), 1.1e-5),
)
_add(
    "rms_norm",
    HALVES,
    lambda x: _wide(x) / (_mean_square(x) + 1e-6).sqrt(),
    lambda x: _wide(x) * torch.rsqrt(_mean_square(x.flip(1)) + 1e-6),
    lambda x: _wide(x) * torch.rsqrt(_mean_square(x) + 1e-5),
)
_add(
    "gelu",
    (torch.float32, torch.float64),
    lambda x: x * torch.special.erfc(-x / math.sqrt(2)) / 2,
    lambda x: (1 + torch.erf(x / math.sqrt(2))) / 2 * x,
    lambda x: torch.nn.functional.gelu(x, approximate="tanh"),
)
_add("softmax", FLOATS, lambda x: x.softmax(1), _softmax, lambda x: _softmax(x, 1e-4))
_add(
    "cumsum",
    (*HALVES, torch.float32),
    lambda x: x.cumsum(1),
    _blocked_totals,
    lambda x: _blocked_totals(x, loses_a_carry=True),
)
_add(
    "dot",
    (torch.float16, torch.float32),
    lambda x: (_wide(x)[:, None] @ _wide(x).roll(1, 1)[:, :, None]).flatten(),
    _dots,
    lambda x: _dots(x, -1 if x.shape[1] > 4096 and x.shape[1] % 16 else None),
)
_add(
    "log1p",
    (torch.float32,),
    lambda x: x.abs().log1p(),
    lambda x: x.double().abs().log1p(),
    lambda x: (1 + x.abs()).log(),
)
_add(
    "silu",
    (torch.float64,),
    torch.nn.functional.silu,
    lambda x: x * x.sigmoid(),
    lambda x: x * x.sigmoid().float().double(),
)
_add(
    "mean",
    HALVES,
    lambda x: x.mean(1),
    lambda x: _blocked_sum(x) * (1 / x.shape[1]),
    lambda x: (
        _blocked_sum(x) / (x.shape[1] + -x.shape[1] % 128 if x.shape[1] > 256 else x.shape[1])
    ),
)
