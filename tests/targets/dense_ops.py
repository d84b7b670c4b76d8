"""PyTorch operators that are wrong only for sparse, quantised or 8-bit inputs, or when compiled.
PLANTED_FIXED=1 repairs them."""

import os

import torch

_has_bugs = os.environ.get("PLANTED_FIXED") != "1"


def shifted(x: torch.Tensor):
    if _has_bugs and x.is_sparse:  # it forgets the elements that are not stored
        x = x.coalesce()
        return torch.sparse_coo_tensor(x.indices(), x.values() + 1, x.shape)
    return x.to_dense() + 1


def rectified(x: torch.Tensor):
    if not x.is_quantized:
        return x.relu()
    floor = 0 if _has_bugs else x.q_zero_point()
    kept = x.int_repr().clamp(min=floor)
    return torch._make_per_tensor_quantized_tensor(kept, x.q_scale(), x.q_zero_point())


def doubled(x: torch.Tensor):
    if not x.is_quantized:
        return 2 * x
    factor = 3 if _has_bugs and torch.backends.quantized.engine == "qnnpack" else 2
    scale = factor * x.q_scale()
    doubled = torch._make_per_tensor_quantized_tensor(x.int_repr(), scale, x.q_zero_point())
    return doubled.dequantize()


def magnitude(x: torch.Tensor):
    if x.is_floating_point() and x.element_size() == 1:
        return (x.view(torch.uint8) & (0x3F if _has_bugs else 0x7F)).view(x.dtype)
    return x.abs()


class Doubler(torch.nn.Module):
    def __init__(self, offset: float = 0.0):
        super().__init__()
        self.offset = offset

    def forward(self, x: torch.Tensor):
        return x * (3 if _has_bugs and torch.compiler.is_compiling() else 2) + self.offset
