"""What differs from NumPy."""

import numpy
import toyarray


def is_tensor(value):
    return isinstance(value, toyarray.Tensor)


def tensor_of(array):
    return toyarray.Tensor(array)


def array_of(x):
    return numpy.asarray(x.array)
