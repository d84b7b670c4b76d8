"""NumPy, which serves modules that use no deep-learning library."""

from __future__ import annotations

import functools
import os
from typing import Any

import numpy as np

from ...recipes import layout_of, recipe
from ...ways import shared_ways
from ..base import MEMORY, MOST_STORED_ELEMENTS, Adapter, Stored, View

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
    owner = np.empty(view[0] if isinstance(view, list) else shape, dtype)
    start = owner.__array_interface__["data"][0]
    MEMORY[start : start + size] = MEMORY[address : address + size]
    if not isinstance(view, list):
        return owner
    _, strides, offset = view
    return np.lib.stride_tricks.as_strided(
        owner[offset:], shape, [stride * dtype.itemsize for stride in strides]
    )


@functools.lru_cache(maxsize=64)
def _stored_name(dtype: Any) -> str:
    return dtype.name if dtype.isnative and dtype.name in (*NUMPY_DTYPES, "bfloat16") else ""


def stored_array(array: Any) -> Stored | None:
    name = _stored_name(array.dtype) if array.size <= MOST_STORED_ELEMENTS else ""
    return (name, list(array.shape), array.tobytes(), None) if name else None


def encode_numpy(value: Any) -> Any:
    """Arrays and dtypes of NumPy, which other libraries take as their own."""
    if isinstance(value, np.generic):
        return (
            None
            if value.dtype.kind in "iu"
            else value.item()
            if value.dtype.kind in "bf" and np.isfinite(value)
            else {}
        )
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "OSUMm":
            return {}
        strides = [abs(stride) // value.itemsize for stride in value.strides]
        return recipe(value, value.dtype.name, layout_of(value.shape, strides))
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        return {"dtype": np.dtype(value).name}
    return None


class NumpyAdapter(Adapter):
    way_files: tuple[str, ...] = (
        *shared_ways("common", "arrays"),
        os.path.join(os.path.dirname(__file__), "ways.py"),
    )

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
                "tiled": "numpy.resize({tensor}, {shape})",
                "view": (
                    "numpy.lib.stride_tricks.as_strided({storage}[{offset}:], {shape}, "
                    "{byte_strides})"
                ),
            },
            "assert_markers": [],
            "memory_markers": ["array is too big"],
            "plumbing": ["libscipy_openblas", "libopenblas"],
            "over_readers": ["libscipy_openblas", "libopenblas"],
            "constants": {},
        }

    def dtype(self, name: str) -> Any:
        return np.dtype(name)

    def tensor(self, dtype: str, shape: list[int], address: int, size: int, view: View) -> Any:
        return array_from_memory(np.dtype(dtype), shape, address, size, view)

    def encode_own(self, value: Any) -> Any:
        return encode_numpy(value)

    def stored(self, value: Any) -> Stored | None:
        is_array = type(value) is np.ndarray or isinstance(value, np.number)
        return stored_array(value) if is_array else None

    def memory_of(self, tensor: Any) -> tuple[Any, list[int], int]:
        array = np.asarray(tensor)
        strides = [stride // array.itemsize for stride in array.strides]
        if array.flags.c_contiguous or min(strides) < 0:
            return super().memory_of(array)
        count = 1 + sum((size - 1) * step for size, step in zip(array.shape, strides))
        return np.lib.stride_tricks.as_strided(array, (count,), (array.itemsize,)), strides, 0

    def doc_preamble(self) -> str:
        return "import numpy, numpy as np"

    def seed(self, seed: int) -> None:
        np.random.seed(seed % 2**32)

    def settings(self) -> object:
        return np.geterr()


def create() -> Adapter:
    return NumpyAdapter()
