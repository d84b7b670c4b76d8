"""The basics and the ways for JAX."""

import functools
from typing import Any

import jax

from ...ways.arrays import is_real


def is_tensor(value: Any) -> bool:
    return isinstance(value, jax.Array)


def tensor_of(array: Any) -> Any:
    return jax.device_put(array)


def dtype_of(x: Any) -> Any:
    return x.dtype  # a tracer has no elements to read


def on_device(call: Any, device: str) -> Any:
    platform, _, number = device.partition(":")

    def run(*inputs: Any) -> Any:
        place = jax.devices(platform)[int(number or 0)]
        # The usual precision is that of TF32 on a GPU, and of bfloat16 on a TPU.
        with jax.default_device(place), jax.default_matmul_precision("highest"):
            return jax.block_until_ready(call(*jax.device_put(inputs, place)))

    return run


def batch_with(x: Any, axis: int) -> Any:
    """Halves keep an index in range, a sequence sorted and a matrix definite."""
    return jax.numpy.stack([(x / 2).astype(x.dtype), x], axis)


def batched(function: Any, axis: int) -> Any:
    return jax.vmap(function, axis)


def gradient(loss: Any) -> Any:
    return lambda *inputs: jax.grad(loss, [i for i, x in enumerate(inputs) if is_real(x)])(*inputs)


def forward_gradient(loss: Any) -> Any:
    return lambda *xs: jax.jacfwd(loss, [i for i, x in enumerate(xs) if is_real(x)])(*xs)


@functools.lru_cache(maxsize=1)
def compiled(call: Any) -> Any:
    if jax.config.jax_disable_jit:
        raise NotImplementedError("nothing was compiled")
    return jax.jit(call)
