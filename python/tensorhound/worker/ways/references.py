"""Ways that compute with NumPy and its kin. Each imports those itself, since they are optional."""

import importlib
from typing import Any

from .arrays import array_of, as_dtype, is_inexact, tensor_of
from .common import leaves


def wide_array_of(x: Any) -> Any:
    if not is_inexact(x):
        return array_of(x)
    return array_of(as_dtype(x, 64))


def in_many_digits(function: Any) -> Any:
    """A function of mpmath, for arrays. Outside its real domain it gives NaN."""
    import mpmath
    import numpy

    def at(*numbers: Any) -> Any:
        with mpmath.workdps(40):
            y = complex(function(*map(mpmath.mpmathify, numbers)))
        if any(isinstance(number, complex) for number in numbers):
            return y
        return y.real if y.imag == 0 else float("nan")

    return numpy.vectorize(at)


def on_arrays(arguments: Any, function: Any, convert: Any) -> Any:
    """Calls that function instead, on what `convert` makes of each input in float64."""

    def run(*inputs: Any) -> Any:
        import numpy

        values, named = arguments(*map(wide_array_of, inputs))
        values += tuple(x for x in named.values() if isinstance(x, numpy.ndarray))
        values = [convert(x) if isinstance(x, numpy.ndarray) else x for x in values]
        spellings = {"dim": "axis", "dims": "axis", "keepdim": "keepdims"}
        named = {
            spellings.get(k, k): x for k, x in named.items() if not isinstance(x, numpy.ndarray)
        }
        with numpy.errstate(all="ignore"):
            ys = [numpy.asarray(y) for y in leaves(function(*values, **named))]
            usual = {"f": float, "c": complex}
            return [tensor_of(y.astype(usual.get(y.dtype.kind, y.dtype), order="C")) for y in ys]

    return run


def by_reference(arguments: Any, name: str) -> Any:
    """That function of NumPy, SciPy or mpmath, in the most digits that it takes."""
    module, _, last = name.rpartition(".")
    function = getattr(importlib.import_module(module), last)
    function = in_many_digits(function) if module == "mpmath" else function
    longer = {"float64": "longdouble", "complex128": "clongdouble"} if module == "numpy" else {}
    return on_arrays(arguments, function, lambda x: x.astype(longer.get(x.dtype.name, x.dtype)))


def by_namesake(arguments: Any, name: str, modules: Any, convert: Any) -> Any:
    functions = [getattr(module, name) for module in modules if hasattr(module, name)]
    return on_arrays(arguments, functions[0], convert)


def multiplied_back(call: Any, form: str) -> Any:
    """The input as the results give it again, if they are factors of this form."""

    def run(x: Any) -> Any:
        import numpy

        a = wide_array_of(x).copy()
        ys = [wide_array_of(y) for y in leaves(call(x))]
        assert all(numpy.isfinite(y).all() and y.size for y in ys)
        if form == "inverse":
            (y,) = ys
            back = a + (a @ y @ a - a) / max(1.0, abs(a).max() * abs(y).max() * a.shape[-1])
        elif form == "eigenvectors":
            values, vectors = ys
            back = a + a @ vectors - vectors * values[..., None, :]
        else:
            back, *middle, last = ys
            for y in middle:
                back = back * y[..., None, :] if y.ndim < back.ndim else back @ y
            back = back @ (last.conj().swapaxes(-1, -2) if form == "adjoint" else last)
        return tensor_of(numpy.ascontiguousarray(back if a.dtype.kind == "c" else back.real))

    return run
