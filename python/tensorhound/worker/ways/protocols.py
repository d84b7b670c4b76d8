"""Reads the arrays of any library, and hands a function the kind that it takes."""

from typing import Any

from .arrays import array_of, as_dtype, is_tensor, tensor_of


def is_array(value: Any) -> bool:
    kind = type(value)
    has_elements = any(hasattr(kind, name) for name in ("__array__", "__dlpack__", "numpy"))
    return has_elements and hasattr(value, "shape") and hasattr(value, "dtype")


def numpy_of(x: Any) -> Any:
    import numpy

    x = x.detach() if getattr(x, "requires_grad", False) else x
    if hasattr(x, "__array__"):
        return numpy.asarray(x)
    return numpy.from_dlpack(x) if hasattr(x, "__dlpack__") else numpy.asarray(x.numpy())


def with_arrays(function: Any, make: Any) -> Any:
    """The function, for this library's tensors. `make` gives its own array for one of NumPy."""

    def theirs(x: Any) -> Any:
        if isinstance(x, (list, tuple)):
            return type(x)(map(theirs, x))
        if not is_tensor(x):
            return x
        return make(array_of(as_dtype(x, 32) if "bfloat16" in str(x.dtype) else x).copy())

    def run(*values: Any, **named: Any) -> Any:
        given = [theirs(x) for x in (*values, *named.values())]
        result = function(*given[: len(values)], **dict(zip(named, given[len(values) :])))
        for x, after in zip((*values, *named.values()), given):
            if is_tensor(x) and numpy_of(after).tobytes() != numpy_of(theirs(x)).tobytes():
                x[...] = tensor_of(numpy_of(after).copy())
        return result

    return run
