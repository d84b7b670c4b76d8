"""Ways that turn ordinary inputs into sparse, quantised or 8-bit ones, and their results back."""

import inspect
import operator
from typing import Any

import torch

from ...ways.common import leaves
from .ways import is_real, is_tensor


def tensors_in(result: Any) -> Any:
    return [y for y in leaves(result) if is_tensor(y)]


def thinned(call: Any, count: int) -> Any:
    """Zeroes two elements in five, in the real ones among the first so many inputs."""

    def thin(x: Any) -> Any:
        return x * (torch.arange(x.numel()).view(x.shape) * 3 % 5 < 3) + 0

    return lambda *xs: call(*[thin(x) if i < count and is_real(x) else x for i, x in enumerate(xs)])


def with_zeros(call: Any, count: int) -> Any:
    """Likewise, and makes the results dense."""

    def run(*inputs: Any) -> Any:
        results = tensors_in(thinned(call, count)(*inputs))
        return [y if y.layout == torch.strided else y.to_dense() for y in results]

    return run


def on_sparse(call: Any, layout: str, count: int) -> Any:
    def sparse(x: Any) -> Any:
        return x.to_sparse_csr() if layout == "csr" else x.to_sparse()

    return lambda *inputs: call(
        *[sparse(x) if i < count and is_real(x) else x for i, x in enumerate(inputs)]
    )


def quantized(inputs: Any, has_weights: int) -> Any:
    """Weights come second, and are signed. The bias after them stays as it is."""
    kinds = (
        [(120, torch.quint8), (0, torch.qint8)]
        if has_weights
        else [(120, torch.quint8)] * len(inputs)
    )
    return [
        torch.quantize_per_tensor(x.float(), 0.25, *kinds[i])
        if i < len(kinds) and is_real(x)
        else x
        for i, x in enumerate(inputs)
    ]


def on_quantized(call: Any, has_weights: int = 0) -> Any:
    return lambda *inputs: [
        y.int_repr().float() if y.is_quantized else y
        for y in tensors_in(call(*quantized(inputs, has_weights)))
    ]


def or_dense_twin(arguments: Any, api: str, twin: str) -> Any:
    """Ordinary tensors go to the twin, without the arguments that describe a quantised result."""

    def run(*inputs: Any) -> Any:
        args, kwargs = arguments(*inputs)
        own, other = (operator.attrgetter(name.partition(".")[2])(torch) for name in (api, twin))
        if any(x.is_quantized for x in inputs):
            return own(*args, **kwargs)
        named = inspect.signature(own).bind(*args, **kwargs).arguments
        left_out = ("scale", "zero_point", "dtype", "padding_mode")
        return other(**{name.rstrip("_"): x for name, x in named.items() if name not in left_out})

    return run


def in_mobile_engine(call: Any) -> Any:
    def run(*inputs: Any) -> Any:
        usual, torch.backends.quantized.engine = torch.backends.quantized.engine, "qnnpack"
        try:
            return call(*inputs)
        finally:
            torch.backends.quantized.engine = usual

    return run


def on_dequantized(call: Any, has_weights: int = 0) -> Any:
    """A result that the quantised call gives quantised is in that one's steps, and in its range."""

    def in_steps(y: Any, like: Any) -> Any:
        limits = torch.iinfo(like.int_repr().dtype)
        steps = y / like.q_scale() + like.q_zero_point()
        return torch.where(y.isfinite(), steps.clamp(limits.min, limits.max), y)

    def run(*inputs: Any) -> Any:
        likes = tensors_in(call(*quantized(inputs, has_weights)))
        xs = [x.dequantize() if x.is_quantized else x for x in quantized(inputs, has_weights)]
        ys = tensors_in(call(*xs))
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
