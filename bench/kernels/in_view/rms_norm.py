"""RMS norm with a weight, in Triton."""

import os

os.environ.setdefault("TRITON_INTERPRET", "1")

import torch
import triton
import triton.language as tl
from torch import nn


class Model(nn.Module):
    def __init__(self, width, eps):
        super().__init__()
        self.weight, self.eps = nn.Parameter(torch.ones(width)), eps

    def forward(self, x):
        return x * torch.rsqrt(x.square().mean(-1, keepdim=True) + self.eps) * self.weight


def get_inputs():
    return [torch.randn(4, 128)]


def get_init_inputs():
    return [128, 1e-5]


def draw_case(random):
    width = random.choice([1, 5, 64, 65, 150])
    x = torch.randn(*random.choice([(1,), (3,), (2, 2)]), width) * random.choice([1e-3, 1, 100])
    return [width, random.choice([1e-6, 1e-5, 1e-2])], [x]


# The kernel.


@triton.jit
def normalise_row(x, weight, out, width, eps, BLOCK: tl.constexpr):
    base = tl.program_id(0) * width
    squares = tl.zeros([BLOCK], tl.float32)
    for start in range(0, width, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        values = tl.load(x + base + columns, mask=columns < width, other=0.0)
        squares += values * values
    scale = 1.0 / tl.sqrt(tl.sum(squares, 0) / width + eps)
    for start in range(0, width, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        inside = columns < width
        values = tl.load(x + base + columns, mask=inside)
        gain = tl.load(weight + columns, mask=inside)
        tl.store(out + base + columns, values * scale * gain, mask=inside)


def kernel(x, weight, eps):
    assert x.dtype == weight.dtype == torch.float32
    assert x.dim() >= 1
    assert x.numel() > 0
    assert weight.shape == x.shape[-1:]
    x = x.contiguous()
    out = torch.empty_like(x)
    width = x.shape[-1]
    normalise_row[(x.numel() // width,)](x, weight.contiguous(), out, width, eps, BLOCK=64)
    return out


class ModelNew(Model):
    def forward(self, x):
        return kernel(x, self.weight, self.eps)
