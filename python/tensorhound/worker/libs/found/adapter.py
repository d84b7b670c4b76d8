"""A library of which only a constructor is known. Its arrays are read through the protocols."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from ... import names, origins
from ...ways import shared_ways, ways_beside
from ...ways.common import leaves
from ...ways.protocols import is_array, numpy_of
from ..base import Adapter, Stored, View
from ..numpy.adapter import NUMPY_DTYPES, array_from_memory, encode_numpy, stored_array
from .probing import holds

# As the way numpy_of reads an array.
_READERS = {
    "__array__": "numpy.asarray(y)",
    "__dlpack__": "numpy.from_dlpack(y)",
    "numpy": "y.numpy()",
}


class FoundAdapter(Adapter):
    way_files: tuple[str, ...] = (
        *shared_ways("common", "arrays"),
        *ways_beside(__file__, "ways"),
    )
    is_lazy = True

    def __init__(self, constructor: str) -> None:
        self._constructor = constructor
        self._make = names.resolve(constructor)
        self.from_numpy = constructor + "(array)"

    @functools.cached_property
    def _dtypes(self) -> dict[str, Any]:
        made = {name: holds(self._make, name) for name in NUMPY_DTYPES}
        return {name: array.dtype for name, array in made.items() if array is not None}

    def facts(self) -> dict[str, Any]:
        make, sample = self._constructor, holds(self._make, "float32")
        read = next(text for name, text in _READERS.items() if hasattr(sample, name))
        lines = [
            "import numpy",
            f"import {make.rpartition('.')[0]}",
            f"own_array, own_dtypes = {make}, {list(self._dtypes)}",
            "computed = lambda y: [*map(computed, y)] if isinstance(y, (list, tuple)) "
            f"else {read} if hasattr(y, 'shape') and not isinstance(y, numpy.generic) else y",
        ]
        is_numpys = isinstance(sample.dtype, np.dtype)
        dtype = 'numpy.dtype("{name}")' if is_numpys else make + '(numpy.ones(1, "{name}")).dtype'
        return {
            "name": self.package(),
            "version": origins.version_of(self.package()),
            "dtypes": list(self._dtypes),
            "dialect": {
                "import_line": "\n".join(lines),
                "dtype": dtype,
                "literal": make + '(numpy.array({elements}, "{dtype_name}"))',
                "constant": make + '(numpy.full({shape}, {element}, "{dtype_name}"))',
                "tiled": make + "(numpy.resize(computed({tensor}), {shape}))",
                "evaluated": "computed({result})",
            },
        }

    def dtype(self, name: str) -> Any:
        return self._dtypes[name]

    def tensor(self, dtype: str, shape: list[int], address: int, size: int, view: View) -> Any:
        return self._make(array_from_memory(np.dtype(dtype), shape, address, size, view))

    def encode_own(self, value: Any) -> Any:
        if is_array(value) and not isinstance(value, np.generic):
            return encode_numpy(numpy_of(value))
        alike = (
            name for name, own in self._dtypes.items() if type(own) is type(value) and own == value
        )
        return next(({"dtype": name} for name in alike), None) or encode_numpy(value)

    def stored(self, value: Any) -> Stored | None:
        return stored_array(numpy_of(value)) if is_array(value) else None

    def memory_of(self, tensor: Any) -> tuple[Any, list[int], int]:
        return super().memory_of(numpy_of(tensor))

    def wait_for(self, result: Any) -> None:
        """A lazy library computes nothing until the elements are read."""
        for leaf in [result] if is_array(result) else leaves(result):
            if is_array(leaf):
                numpy_of(leaf)

    def refusals(self) -> dict[str, Any]:
        own = [f"{self.package()}:*", f"{self.package()}.*:*"]
        return {"limits": {"functions": own}, "has_native_checks": True}

    def doc_preamble(self) -> str:
        return f"{super().doc_preamble()}\nimport numpy as np"
