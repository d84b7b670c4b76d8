"""The basics for a library that has no adapter of its own."""

from typing import Any

from ...ways.protocols import is_array, numpy_of

# The lines that import the library bind these.
own_array: Any = None
own_dtypes: Any = None


def is_tensor(value: Any) -> bool:
    return is_array(value)


def array_of(x: Any) -> Any:
    return numpy_of(x)


def tensor_of(array: Any) -> Any:
    """What the library would cut to another dtype stays with NumPy."""
    return own_array(array) if array.dtype.name in own_dtypes else array
