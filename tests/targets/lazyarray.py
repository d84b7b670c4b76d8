"""An array library that has no adapter. It is lazy, and speaks only DLPack."""

import numpy as np


class Array:
    def __init__(self, compute):
        self._compute = compute

    shape = property(lambda self: self._compute().shape)
    dtype = property(lambda self: self._compute().dtype)

    def __dlpack__(self, **options):
        return np.array(self._compute()).__dlpack__(**options)

    def __matmul__(self, other):
        return Array(lambda: self._compute() @ other._compute())


def from_dlpack(source):
    elements = np.from_dlpack(source).copy()
    return Array(lambda: elements)


def _lazily(function, x):
    if not isinstance(x, Array) or x.dtype.kind != "f":
        raise TypeError("x must be an Array of floats")
    return Array(lambda: np.asarray(function(x._compute())))


def cumsum(x: Array, dim: int = 0):
    """Right, with another name and another default for its axis than NumPy has."""
    return _lazily(lambda a: np.cumsum(a, dim, float).astype(a.dtype), x)


def floor(x: Array):
    """PLANTED: it rounds towards zero."""
    return _lazily(np.trunc, x)


def squeeze(x: Array, dim: int = 0):
    """PLANTED: it takes out every axis of length 1."""
    return _lazily(lambda a: a.squeeze(dim).squeeze(), x)


def flip(x: Array, dim: int = 0):
    """PLANTED: a negative axis is one too far."""
    return _lazily(lambda a: np.flip(a, dim if dim >= 0 else [*range(a.ndim)][dim - a.ndim]), x)


def diff(x: Array, dim: int = -1):
    """Right, but it refuses on purpose what NumPy takes."""
    if dim != -1:
        raise ValueError("only the last axis")
    return _lazily(np.diff, x)


def unpack(x: Array):
    raise ValueError("x is not packed")
