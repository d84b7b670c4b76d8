"""A tiled matrix product with a bias, in Triton."""

import os

os.environ.setdefault("TRITON_INTERPRET", "1")

import torch
import triton
import triton.language as tl
from torch import nn


class Model(nn.Module):
    def forward(self, a, b, bias):
        return a @ b + bias


def get_inputs():
    return [torch.randn(32, 32), torch.randn(32, 32), torch.randn(32)]


def get_init_inputs():
    return []


def draw_case(random):
    m, n, k = random.choice([1, 5, 17]), random.choice([1, 16, 19]), random.choice([1, 7, 16, 35])
    a = torch.randn(m, k) * random.choice([0.1, 1, 100])
    return [], [a, torch.randn(k, n), torch.randn(n)]


# The kernel.

TILE = 16


@triton.jit
def multiply(a, b, bias, out, m, n, k, a_row, a_column, b_row, b_column, BLOCK: tl.constexpr):
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)[:, None]
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)[None, :]
    total = tl.zeros([BLOCK, BLOCK], tl.float32)
    for start in range(0, k, BLOCK):
        inner = start + tl.arange(0, BLOCK)
        in_a = (rows < m) & (inner[None, :] < k)
        in_b = (inner[:, None] < k) & (columns < n)
        left = tl.load(a + rows * a_row + inner[None, :] * a_column, mask=in_a, other=0.0)
        right = tl.load(b + inner[:, None] * b_row + columns * b_column, mask=in_b, other=0.0)
        total += tl.dot(left, right, input_precision="ieee")
    total += tl.load(bias + columns, mask=columns < n)
    tl.store(out + rows * n + columns, total, mask=(rows < m) & (columns < n))


def kernel(a, b, bias):
    assert a.dtype == b.dtype == bias.dtype == torch.float32
    assert a.dim() == b.dim() == 2
    assert a.numel() > 0
    assert b.numel() > 0
    assert a.shape[1] == b.shape[0]
    assert bias.shape == b.shape[1:]
    m, n, k = a.shape[0], b.shape[1], a.shape[1]
    out = a.new_empty(m, n)
    grid = (triton.cdiv(m, TILE), triton.cdiv(n, TILE))
    multiply[grid](a, b, bias.contiguous(), out, m, n, k, *a.stride(), *b.stride(), TILE)
    return out


class ModelNew(Model):
    def forward(self, a, b, bias):
        return kernel(a, b, bias)
