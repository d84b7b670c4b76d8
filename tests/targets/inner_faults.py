"""Functions that fail inside one of PyTorch's operators, and others that fail by themselves."""

import ctypes

import torch


def _checked(x):
    if not x.is_floating_point() or x.layout != torch.strided or x.numel() == 0:
        raise ValueError("x must hold real numbers")
    return x


def saturating(x: torch.Tensor):
    """PyTorch's sigmoid of a complex number overflows where the result is tiny."""
    z = torch.complex(-100 - _checked(x).abs(), torch.ones_like(x))
    return torch.sigmoid(z).real + 1


def cancelling(x: torch.Tensor):
    return (_checked(x) + 4096).sub(4096)


def crashing_inside(x: torch.Tensor):
    y = _checked(x).exp()
    if y.numel() > 2:
        torch.frombuffer((ctypes.c_float * 4).from_address(8), dtype=torch.float32).cumsum(0)
    return y.tanh()


def crashing_between(x: torch.Tensor):
    y = _checked(x).exp()
    if y.numel() > 2:
        ctypes.string_at(8)
    return y.tanh()
