"""SwiGLU with its own backward, in Triton."""

import os

os.environ.setdefault("TRITON_INTERPRET", "1")

import torch
import triton
import triton.language as tl
from torch import nn
from torch.nn import functional as F


class Model(nn.Module):
    def forward(self, gate, up):
        return F.silu(gate) * up


def get_inputs():
    return [torch.randn(8, 64), torch.randn(8, 64)]


def get_init_inputs():
    return []


def draw_case(random):
    shape = random.choice([(1,), (3, 5), (4, 64), (257,), (2, 7, 41)])
    return [], [torch.randn(shape) * random.choice([0.1, 1, 30]), torch.randn(shape)]


# The kernel.

SIZE = 256


@triton.jit
def forward_block(gate, up, out, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < count
    g = tl.load(gate + at, mask=inside)
    u = tl.load(up + at, mask=inside)
    tl.store(out + at, g / (1.0 + tl.exp(-g)) * u, mask=inside)


@triton.jit
def backward_block(gate, up, grad, gate_grad, up_grad, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < count
    g = tl.load(gate + at, mask=inside)
    u = tl.load(up + at, mask=inside)
    d = tl.load(grad + at, mask=inside)
    s = 1.0 / (1.0 + tl.exp(-g))
    tl.store(gate_grad + at, d * u * s * (1.0 + g * (1.0 - s)), mask=inside)
    tl.store(up_grad + at, d * g * s, mask=inside)


class SwiGLU(torch.autograd.Function):
    @staticmethod
    def forward(ctx, gate, up):
        out = torch.empty_like(gate)
        forward_block[(triton.cdiv(gate.numel(), SIZE),)](gate, up, out, gate.numel(), SIZE)
        ctx.save_for_backward(gate, up)
        return out

    @staticmethod
    def backward(ctx, grad):
        gate, up = ctx.saved_tensors
        gate_grad, up_grad = torch.empty_like(gate), torch.empty_like(up)
        grid = (triton.cdiv(gate.numel(), SIZE),)
        backward_block[grid](gate, up, grad.contiguous(), gate_grad, up_grad, gate.numel(), SIZE)
        return gate_grad, up_grad


def kernel(gate, up):
    assert gate.dtype == up.dtype == torch.float32
    assert gate.shape == up.shape
    assert gate.numel() > 0
    return SwiGLU.apply(gate.contiguous(), up.contiguous())


class ModelNew(Model):
    def forward(self, gate, up):
        return kernel(gate, up)
