"""Scaled softmax over the last axis, in two passes of Triton."""

import os

os.environ.setdefault("TRITON_INTERPRET", "1")

import torch
import triton
import triton.language as tl
from torch import nn


class Model(nn.Module):
    def __init__(self, scale):
        super().__init__()
        self.scale = scale

    def forward(self, x):
        return (x * self.scale).softmax(-1)


def get_inputs():
    return [torch.randn(4, 128)]


def get_init_inputs():
    return [0.5]


def draw_case(random):
    x = torch.randn(*random.choice([(1,), (3,), (2, 2)]), random.choice([1, 5, 64, 65, 150]))
    x = x * random.choice([0.1, 1, 50]) + random.choice([0, 0, -300])
    return [random.choice([0.125, 1.0, 2.0])], [x]


# The kernel.


@triton.jit
def softmax_row(x, out, width, scale, BLOCK: tl.constexpr):
    base = tl.program_id(0) * width
    # The lowest finite float, so that a block of minus infinity adds nothing.
    peak = tl.full([], -3.4028234663852886e38, tl.float32)
    total = tl.full([], 0.0, tl.float32)
    for start in range(0, width, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        inside = columns < width
        values = tl.where(inside, tl.load(x + base + columns, mask=inside) * scale, -float("inf"))
        new_peak = tl.maximum(peak, tl.max(values, 0))
        total = total * tl.exp(peak - new_peak) + tl.sum(tl.exp(values - new_peak), 0)
        peak = new_peak
    for start in range(0, width, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        inside = columns < width
        values = tl.load(x + base + columns, mask=inside) * scale
        tl.store(out + base + columns, tl.exp(values - peak) / total, mask=inside)


def kernel(x, scale):
    assert x.dtype == torch.float32
    assert x.dim() >= 1
    assert x.numel() > 0
    x = x.contiguous()
    out = torch.empty_like(x)
    width = x.shape[-1]
    softmax_row[(x.numel() // width,)](x, out, width, float(scale), BLOCK=64)
    return out


class ModelNew(Model):
    def forward(self, x):
        return kernel(x, self.scale)
