"""PyTorch operators that crash only for a complex scalar, a long list or a zero point."""

import os
from typing import List

import torch


def scaled(x: torch.Tensor, alpha: complex):
    if isinstance(alpha, complex) and alpha.imag:
        os.abort()
    return x * alpha


def count(tensors: List[torch.Tensor]):
    if len(tensors) > 16:
        os.abort()
    return len(tensors)


def stored(x: torch.Tensor):
    if x.is_quantized and x.q_zero_point():
        os.abort()
    return x.numel()
