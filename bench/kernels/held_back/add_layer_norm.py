"""A residual sum fused with layer norm, in Triton."""

import os

os.environ.setdefault("TRITON_INTERPRET", "1")

import torch
import triton
import triton.language as tl
from torch import nn


class Model(nn.Module):
    def __init__(self, width, eps):
        super().__init__()
        self.norm = nn.LayerNorm(width, eps)

    def forward(self, x, residual):
        return self.norm(x + residual), x + residual


def get_inputs():
    return [torch.randn(4, 64), torch.randn(4, 64)]


def get_init_inputs():
    return [64, 1e-5]


def draw_case(random):
    shape = (*random.choice([(1,), (3,), (2, 2)]), random.choice([1, 5, 32, 33, 100]))
    scale = random.choice([0.01, 1, 50])
    inputs = [(torch.randn(shape) + random.choice([0, 2])) * scale for _ in range(2)]
    return [shape[-1], random.choice([1e-5, 1e-2])], inputs


# The kernel.


@triton.jit
def normalise(x, residual, weight, bias, out, summed, width, eps, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    at = tl.program_id(0) * width + columns
    inside = columns < width
    values = tl.load(x + at, mask=inside, other=0.0)
    values += tl.load(residual + at, mask=inside, other=0.0)
    tl.store(summed + at, values, mask=inside)
    centred = tl.where(inside, values - tl.sum(values, 0) / width, 0.0)
    unit = centred / tl.sqrt(tl.sum(centred * centred, 0) / width + eps)
    gain = tl.load(weight + columns, mask=inside)
    shift = tl.load(bias + columns, mask=inside)
    tl.store(out + at, unit * gain + shift, mask=inside)


def kernel(x, residual, weight, bias, eps):
    assert x.dtype == residual.dtype == weight.dtype == bias.dtype == torch.float32
    assert x.dim() >= 1
    assert x.numel() > 0
    assert x.shape == residual.shape
    assert weight.shape == bias.shape == x.shape[-1:]
    assert x.shape[-1] <= 65536
    x, residual = x.contiguous(), residual.contiguous()
    out, summed = torch.empty_like(x), torch.empty_like(x)
    width = x.shape[-1]
    tensors = x, residual, weight.contiguous(), bias.contiguous(), out, summed
    normalise[(x.numel() // width,)](*tensors, width, eps, triton.next_power_of_2(width))
    return out, summed


class ModelNew(Model):
    def forward(self, x, residual):
        return kernel(x, residual, self.norm.weight, self.norm.bias, self.norm.eps)
