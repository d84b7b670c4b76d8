"""Ways that turn ordinary inputs into sparse, quantised or 8-bit ones, and their results back."""

from typing import Any

import torch

from ...ways.common import leaves
from .ways import is_real, is_tensor


def tensors_in(result: Any) -> Any:
    return [y for y in leaves(result) if is_tensor(y)]


def with_zeros(call: Any, count: int) -> Any:
    """Zeroes two elements in five, in the real ones among the first so many inputs."""

    def thinned(x: Any) -> Any:
        return x * (torch.arange(x.numel()).view(x.shape) * 3 % 5 < 3) + 0

    def run(*inputs: Any) -> Any:
        xs = [thinned(x) if i < count and is_real(x) else x for i, x in enumerate(inputs)]
        return [y if y.layout == torch.strided else y.to_dense() for y in tensors_in(call(*xs))]

    return run


def on_sparse(call: Any, layout: str, count: int) -> Any:
    def sparse(x: Any) -> Any:
        return x.to_sparse_csr() if layout == "csr" else x.to_sparse()

    return lambda *inputs: call(
        *[sparse(x) if i < count and is_real(x) else x for i, x in enumerate(inputs)]
    )


def quantized(x: Any) -> Any:
    return torch.quantize_per_tensor(x.float(), 0.25, 120, torch.quint8) if is_real(x) else x


def on_quantized(call: Any) -> Any:
    return lambda *inputs: [
        y.int_repr().float() if y.is_quantized else y
        for y in tensors_in(call(*map(quantized, inputs)))
    ]


def in_mobile_engine(call: Any) -> Any:
    def run(*inputs: Any) -> Any:
        usual, torch.backends.quantized.engine = torch.backends.quantized.engine, "qnnpack"
        try:
            return call(*inputs)
        finally:
            torch.backends.quantized.engine = usual

    return run


def on_dequantized(call: Any) -> Any:
    """A result that the quantised call gives quantised is in that one's steps, and in its range."""

    def in_steps(y: Any, like: Any) -> Any:
        limits = torch.iinfo(like.int_repr().dtype)
        steps = y / like.q_scale() + like.q_zero_point()
        return torch.where(y.isfinite(), steps.clamp(limits.min, limits.max), y)

    def run(*inputs: Any) -> Any:
        likes = tensors_in(call(*map(quantized, inputs)))
        ys = tensors_in(call(*[quantized(x).dequantize() if is_real(x) else x for x in inputs]))
        return [in_steps(y, like) if like.is_quantized else y for y, like in zip(ys, likes)]

    return run


def through_float8(call: Any, dtype: str) -> Any:
    """On inputs that are rounded to eight bits, and then held in this dtype."""

    def run(*inputs: Any) -> Any:
        xs = [
            x.to(torch.float8_e5m2).to(getattr(torch, dtype)) if is_real(x) else x for x in inputs
        ]
        return [y.float() if is_real(y) else y for y in tensors_in(call(*xs))]

    return run
