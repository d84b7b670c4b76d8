"""The basics, for NumPy and for libraries whose tensors it can read."""

from typing import Any

import numpy


def is_tensor(value: Any) -> bool:
    return isinstance(value, (numpy.ndarray, numpy.generic))


def tensor_of(array: Any) -> Any:
    return array


def array_of(x: Any) -> Any:
    return numpy.asarray(x)


def dtype_of(x: Any) -> Any:
    return array_of(x).dtype


def is_real(x: Any) -> bool:
    return "float" in dtype_of(x).name


def is_inexact(x: Any) -> bool:
    return is_real(x) or dtype_of(x).kind == "c"


def elements(x: Any) -> Any:
    return array_of(x).ravel().tolist()


def rebuilt(x: Any, numbers: Any, shape: Any) -> Any:
    return tensor_of(numpy.array(numbers, dtype_of(x)).reshape(tuple(shape)))


def describe_tensor(x: Any) -> Any:
    array = array_of(x)
    if array.size > 65536 or not (is_inexact(x) or array.dtype.kind in "biu"):
        return array.dtype.name, list(array.shape), None
    wide = array.astype(complex if array.dtype.kind == "c" else float).ravel()
    return array.dtype.name, list(array.shape), wide.view(float).tolist()


def tracked(inputs: Any) -> Any:
    return inputs


def in_float64(call: Any) -> Any:
    def widened(x: Any) -> Any:
        return tensor_of(array_of(x).astype(float if is_real(x) else complex))

    return lambda *inputs: call(*[widened(x) if is_inexact(x) else x for x in inputs])


def weights_for(y: Any, variety: int) -> Any:
    places = numpy.arange(numpy.prod(y.shape, dtype=int))
    return rebuilt(y, numpy.cos(variety * places), y.shape)


def units_of(x: Any) -> Any:
    return [rebuilt(x, row, x.shape) for row in numpy.eye(len(elements(x)))]
