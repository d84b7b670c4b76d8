"""The basics, for NumPy and for libraries whose tensors it can read."""

import zlib
from typing import Any

import numpy

from .sampling import sampled_parts


def is_tensor(value: Any) -> bool:
    return isinstance(value, (numpy.ndarray, numpy.generic))


def tensor_of(array: Any) -> Any:
    return array


def array_of(x: Any) -> Any:
    return numpy.asarray(x)


def dtype_of(x: Any) -> Any:
    return array_of(x).dtype


def name_of_dtype(x: Any) -> str:
    return str(dtype_of(x).name)


def tensor_like(x: Any, array: Any) -> Any:
    return tensor_of(array.astype(dtype_of(x)))


def is_real(x: Any) -> bool:
    return "float" in dtype_of(x).name


def is_inexact(x: Any) -> bool:
    return is_real(x) or dtype_of(x).kind == "c"


def elements(x: Any) -> Any:
    return array_of(x).ravel().tolist()


def rebuilt(x: Any, numbers: Any, shape: Any) -> Any:
    return tensor_like(x, numpy.array(numbers, dtype_of(x)).reshape(tuple(shape)))


def describe_tensor(x: Any) -> Any:
    array = array_of(x)
    if array.dtype.kind in "OS" and all(isinstance(each, bytes) for each in array.flat):
        return "string", list(array.shape), [zlib.crc32(each) for each in array.flat]
    if not (is_inexact(x) or array.dtype.kind in "biu"):
        return array.dtype.name, list(array.shape), None
    flat = numpy.concatenate(sampled_parts(array.ravel()))
    if array.dtype.kind in "iu":
        return array.dtype.name, list(array.shape), flat.tolist()
    wide = flat.astype(complex if array.dtype.kind == "c" else float)
    return name_of_dtype(x), list(array.shape), wide.view(float).tolist()


def tracked(inputs: Any) -> Any:
    return inputs


def as_dtype(x: Any, bits: int) -> Any:
    return tensor_of(array_of(x).astype(f"float{bits}" if is_real(x) else f"complex{2 * bits}"))


def uniform_like(x: Any, seed: int) -> Any:
    """From 0 to 1, in float64."""
    return numpy.random.default_rng(seed).random(tuple(x.shape))


def mapped(x: Any, change: Any) -> Any:
    """In its own dtype, what the function makes of its elements in float64."""
    with numpy.errstate(all="ignore"):
        wide = array_of(x).astype(float if is_real(x) else complex)
        return tensor_like(x, numpy.asarray(change(wide, numpy)))


def weights_for(y: Any, variety: int) -> Any:
    """Odd whole numbers, which every dtype holds."""
    places = numpy.arange(numpy.prod(y.shape, dtype=int))
    return rebuilt(y, (variety * 3 * places + 3) % 7 * 2 - 5, y.shape)


def units_of(x: Any) -> Any:
    return [rebuilt(x, row, x.shape) for row in numpy.eye(len(elements(x)))]
