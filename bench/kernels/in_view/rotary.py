"""Rotary embedding by halves or by neighbours, in Triton."""

import os

os.environ.setdefault("TRITON_INTERPRET", "1")

import torch
import triton
import triton.language as tl
from torch import nn


class Model(nn.Module):
    def __init__(self, interleaved):
        super().__init__()
        self.interleaved = interleaved

    def forward(self, x, angles, positions):
        cos, sin = angles[positions, None].cos(), angles[positions, None].sin()
        a, b = (x[..., ::2], x[..., 1::2]) if self.interleaved else x.chunk(2, -1)
        turned = [a * cos - b * sin, b * cos + a * sin]
        return torch.stack(turned, -1).flatten(-2) if self.interleaved else torch.cat(turned, -1)


def get_inputs():
    return [torch.randn(4, 4, 16), torch.rand(16, 8) * 6, torch.arange(4)]


def get_init_inputs():
    return [False]


def draw_case(random):
    tokens, half, rows = random.randint(1, 4), random.choice([1, 3, 8, 9]), random.choice([1, 12])
    x = torch.randn(tokens, random.choice([1, 3, 4]), 2 * half) * random.choice([0.1, 1, 100])
    return [random.random() < 0.5], [x, torch.rand(rows, half) * 6, torch.randint(rows, (tokens,))]


# The kernel.


@triton.jit
def turn(x, angles, positions, out, heads, half, step, gap, H: tl.constexpr, D: tl.constexpr):
    token = tl.program_id(0)
    head = tl.arange(0, H)[:, None]
    pair = tl.arange(0, D)[None, :]
    angle = tl.load(angles + tl.load(positions + token) * half + pair, mask=pair < half)
    inside = (head < heads) & (pair < half)
    first = (token * heads + head) * 2 * half + pair * step
    a = tl.load(x + first, mask=inside)
    b = tl.load(x + first + gap, mask=inside)
    tl.store(out + first, a * tl.cos(angle) - b * tl.sin(angle), mask=inside)
    tl.store(out + first + gap, b * tl.cos(angle) + a * tl.sin(angle), mask=inside)


def kernel(x, angles, positions, interleaved):
    assert x.dtype == angles.dtype == torch.float32
    assert positions.dtype == torch.int64
    assert x.dim() == 3
    assert angles.dim() == 2
    assert x.numel() > 0
    assert x.shape[2] == 2 * angles.shape[1]
    assert positions.shape == x.shape[:1]
    assert ((positions >= 0) & (positions < angles.shape[0])).all()
    x, angles, positions = x.contiguous(), angles.contiguous(), positions.contiguous()
    heads, half = x.shape[1], x.shape[2] // 2
    step, gap = (2, 1) if interleaved else (1, half)
    out = torch.empty_like(x)
    blocks = triton.next_power_of_2(heads), triton.next_power_of_2(half)
    turn[(x.shape[0],)](x, angles, positions, out, heads, half, step, gap, *blocks)
    return out


class ModelNew(Model):
    def forward(self, x, angles, positions):
        return kernel(x, angles, positions, self.interleaved)
