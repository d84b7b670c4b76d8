"""A tensor library that tensorhound does not know. Its `double` is wrong in float16."""

import numpy

__version__ = "1.0"


class Tensor:
    def __init__(self, elements, dtype=None):
        self.array = numpy.array(elements, dtype)
        self.shape = self.array.shape


def double(x: Tensor):
    if x.array.dtype.kind != "f":
        raise TypeError("x must hold floats")
    return Tensor(x.array * (3 if x.array.dtype == "float16" else 2))


def shift(x: Tensor):
    """It is wrong on the device `abacus`."""
    return Tensor(x.array + (2 if hasattr(x, "device") else 1))
