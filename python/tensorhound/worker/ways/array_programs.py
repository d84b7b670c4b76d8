"""The basics that programs.py needs, for libraries whose tensors NumPy can read and none writes."""

from typing import Any

import numpy

from .arrays import array_of, dtype_of, tensor_of, uniform_like


def grown(x: Any, step: int, resizes: bool) -> Any:
    """Another number, or a copy whose axes may be longer."""
    array = array_of(x)
    if not array.shape and array.dtype != bool:
        return tensor_of(numpy.asarray(array + step, array.dtype))
    widths = [(0, step * (resizes and size > 1)) for size in array.shape]
    return tensor_of(numpy.pad(array, widths, "wrap") if widths else array)


def shaken(y: Any, seed: int) -> Any:
    epsilon = {"bfloat16": 2**-7, "float16": 2**-10, "float32": 2**-23}.get(
        dtype_of(y).name, 2**-52
    )
    turn = 2 * uniform_like(y, seed) - 1
    noise = tensor_of(numpy.asarray(epsilon * (turn + numpy.sign(turn)), dtype_of(y)))
    return y + noise * (abs(y) + 1 / 16)


def memory_of(x: Any) -> Any:
    """Its storage, how often that has been written, its offset and its strides."""
    return id(x), 0, 0, ()


def snapshot(x: Any) -> Any:
    return x


def whole_numbers(numbers: Any) -> Any:
    return tensor_of(numpy.array(numbers, "int64"))


def generator_state() -> Any:
    return None
