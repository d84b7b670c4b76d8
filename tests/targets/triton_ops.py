"""Triton kernels: one that is correct, and others with a planted fault."""

import torch
import triton
import triton.language as tl


@triton.jit
def _first_column(source, target, stride):
    row = tl.program_id(0)
    tl.store(target + row, tl.load(source + row * stride))


def first_column(x: torch.Tensor):
    """Its offsets wrap around."""
    assert x.dtype == torch.float32
    assert x.dim() == 2
    assert x.numel() > 0
    assert len(x) < 9
    y = x.new_empty(len(x))
    _first_column[(len(x),)](x, y, x.stride(0))
    return y


@triton.jit
def _double(source, target, count, block: tl.constexpr):
    offsets = tl.program_id(0) * block + tl.arange(0, block)
    tl.store(target + offsets, 2 * tl.load(source + offsets, offsets < count), offsets < count)


def plain_double(x: torch.Tensor):
    assert x.dtype == torch.float32
    assert x.numel() > 0
    return 2 * x.detach()


def _doubled_in(x, blocks):
    y = torch.zeros_like(plain_double(x), memory_format=torch.contiguous_format)
    _double[(blocks,)](x.contiguous(), y, x.numel(), 64)
    return y


def double(x: torch.Tensor):
    return _doubled_in(x, triton.cdiv(x.numel(), 64))


def double_but_the_tail(x: torch.Tensor):
    return _doubled_in(x, max(1, x.numel() // 64))


def wild_read(x: torch.Tensor):
    """With three elements, it reads where nothing is mapped."""
    if x.is_cuda and x.numel() == 3:
        _first_column[(2,)](x, x.new_empty(2), 1 << 42)
    return plain_double(x)
