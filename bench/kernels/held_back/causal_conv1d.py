"""A causal depthwise convolution with dilation and SiLU, in Triton."""

import os

os.environ.setdefault("TRITON_INTERPRET", "1")

import torch
import triton
import triton.language as tl
from torch import nn
from torch.nn import functional as F


class Model(nn.Module):
    def __init__(self, channels, taps, dilation):
        super().__init__()
        self.conv = nn.Conv1d(channels, channels, taps, dilation=dilation, groups=channels)
        self.dilation, self.reach = dilation, (taps - 1) * dilation

    def forward(self, x):
        return F.silu(self.conv(F.pad(x, (self.reach, 0))))


def get_inputs():
    return [torch.randn(2, 2, 64)]


def get_init_inputs():
    return [2, 4, 1]


def draw_case(random):
    batch, channels = random.choice([(1, 1), (1, 3), (2, 1), (2, 2)])
    x = torch.randn(batch, channels, random.choice([1, 5, 64, 70])) * random.choice([0.1, 1, 20])
    return [channels, random.randint(1, 4), random.randint(1, 3)], [x]


# The kernel.

SIZE = 64


@triton.jit
def convolve(x, weight, bias, out, channels, length, taps, dilation, BLOCK: tl.constexpr):
    row = tl.program_id(0)
    channel = row % channels
    times = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    total = tl.zeros([BLOCK], tl.float32) + tl.load(bias + channel)
    for tap in range(taps):
        source = times - (taps - 1 - tap) * dilation
        values = tl.load(
            x + row * length + source, mask=(source >= 0) & (source < length), other=0.0
        )
        total += values * tl.load(weight + channel * taps + tap)
    tl.store(out + row * length + times, total / (1.0 + tl.exp(-total)), mask=times < length)


def kernel(x, weight, bias, dilation):
    assert x.dtype == weight.dtype == bias.dtype == torch.float32
    assert x.dim() == 3
    assert x.numel() > 0
    assert x.shape[1] == weight.shape[0]
    assert isinstance(dilation, int)
    assert dilation >= 1
    batch, channels, length = x.shape
    out = x.new_empty(x.shape)
    tensors = x.contiguous(), weight.contiguous(), bias.contiguous(), out
    grid = (batch * channels, triton.cdiv(length, SIZE))
    convolve[grid](*tensors, channels, length, weight.shape[2], dilation, SIZE)
    return out


class ModelNew(Model):
    def forward(self, x):
        return kernel(x, self.conv.weight, self.conv.bias, self.dilation)
