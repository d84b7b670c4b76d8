"""Finds out by trying whether a module has arrays of its own, and how to make one."""

from __future__ import annotations

import functools
import importlib.util
import sys
from typing import Any

from ... import names

# That of the array API standard, that of DLPack, and those that libraries have chosen without them.
CONSTRUCTORS = ("asarray", "from_dlpack", "array", "to_tensor", "tensor", "from_numpy", "Tensor")


def holds(constructor: Any, dtype: str) -> Any:
    """The array that it makes of a NumPy array, if that keeps its dtype and its elements."""
    import numpy

    from ...ways.protocols import numpy_of

    given = numpy.array([[1, 0, 3], [4, 5, 0]]).astype(dtype)
    try:
        made = constructor(given.copy())
        back = numpy_of(made)
    except Exception:
        return None
    return made if back.dtype == given.dtype and numpy.array_equal(back, given) else None


@functools.lru_cache(maxsize=None)
def constructor_in(module: str) -> str:
    """Its dotted name, in this module or in one above it; empty if there is none."""
    members = getattr(sys.modules.get(module), "__dict__", {})
    for name in CONSTRUCTORS:
        if not callable(members.get(name)) or not importlib.util.find_spec("numpy"):
            continue
        kind = type(holds(members[name], "float32"))
        is_own = names.package_of(kind.__module__).lstrip("_") == names.package_of(module)
        if is_own and hasattr(kind, "__matmul__"):  # which a column of a table lacks
            return f"{module}.{name}"
    return constructor_in(module.rpartition(".")[0]) if module else ""
