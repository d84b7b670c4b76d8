"""NumPy, which serves modules that use no deep-learning library."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np

from .base import Adapter, View

NUMPY_DTYPES = [
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float16",
    "float32",
    "float64",
    "complex64",
    "complex128",
]


def array_from_memory(dtype: Any, shape: list[int], address: int, size: int, view: View) -> Any:
    owner = np.empty(view[0] if view else shape, dtype)
    ctypes.memmove(owner.ctypes.data, address, size)
    if not view:
        return owner
    _, strides, offset = view
    return np.lib.stride_tricks.as_strided(
        owner[offset:], shape, [stride * dtype.itemsize for stride in strides]
    )


class NumpyAdapter(Adapter):
    def facts(self) -> dict[str, Any]:
        return {
            "name": "numpy",
            "version": np.__version__,
            "dtypes": NUMPY_DTYPES,
            "dialect": {
                "import_line": "import numpy",
                "dtype": 'numpy.dtype("{name}")',
                "literal": "numpy.array({elements}, {dtype})",
                "constant": "numpy.full({shape}, {element}, {dtype})",
                "view": (
                    "numpy.lib.stride_tricks.as_strided({storage}[{offset}:], {shape}, "
                    "{byte_strides})"
                ),
            },
            "assert_markers": [],
            "memory_markers": ["array is too big"],
            "plumbing": ["libscipy_openblas", "libopenblas"],
            "constants": {},
        }

    def dtype(self, name: str) -> Any:
        return np.dtype(name)

    def tensor(self, dtype: str, shape: list[int], address: int, size: int, view: View) -> Any:
        return array_from_memory(np.dtype(dtype), shape, address, size, view)

    def settings(self) -> object:
        return np.geterr()


def create() -> Adapter:
    return NumpyAdapter()
