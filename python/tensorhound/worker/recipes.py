"""Describes a real array as the recipe that the engine would have built it from."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

_FORMS_OF_FILES = {b"\x89P": "png", b"\xff\xd8": "jpeg", b"GI": "gif", b"BM": "bmp", b"RI": "wav"}


def recipe_of_strings(strings: Any) -> dict[str, Any]:
    first = strings.flat[0] if strings.size else b""
    # A word may start like a file, but holds no zero byte.
    form = _FORMS_OF_FILES.get(first[:2], "text") if b"\0" in first else "text"
    if all(each.lstrip(b"-").isdigit() for each in strings.flat):
        form = "digits"
    return {"tensor": {"dtype": "string", "shape": list(strings.shape), "form": form}}


def recipe(
    elements: Any, dtype: str, layout: str = "contiguous", form: str = "plain"
) -> dict[str, Any]:
    """`elements` is a NumPy array of the same values, in any dtype that holds them."""
    described: dict[str, Any] = {"dtype": dtype, "shape": list(elements.shape), "layout": layout}
    if form != "plain":
        described["form"] = form
    real = np.real(elements).astype(np.float64).ravel()
    finite = real[np.isfinite(real)]
    if finite.size:
        described.update(low=float(finite.min()), high=float(finite.max()))
    if real.size:
        described["fill"] = fill_of(elements, real, finite)
    return {"tensor": described}


def fill_of(elements: Any, real: Any, finite: Any) -> str:
    if finite.size < real.size:
        if np.isnan(real).all():
            return "nan"
        return "inf" if np.isposinf(real).all() else "some_nonfinite"
    if _is_definite(elements):
        return "definite"
    if real.size > 1 and (real[1:] >= real[:-1]).all():
        return "sorted"
    return "random"


def _is_definite(elements: Any) -> bool:
    if elements.dtype.kind not in "fc" or elements.ndim < 2:
        return False
    if not elements.shape[-1] == elements.shape[-2] > 1:
        return False
    matrices = elements.astype(np.complex128)
    is_hermitian = np.allclose(matrices, np.conj(np.swapaxes(matrices, -1, -2)), atol=1e-6)
    return bool(is_hermitian and (np.linalg.eigvalsh(matrices) > 0).all())


def layout_of(shape: Any, strides: Any, offset: int = 0) -> str:
    """The nearest of the engine's layouts. Strides are in elements."""
    steps = [stride for size, stride in zip(shape, strides) if size > 1]
    if not steps or 0 in shape:
        return "contiguous"
    if 0 in steps:
        return "expanded"
    if steps != sorted(steps, reverse=True):
        return "channels_last" if len(shape) > 3 and strides[1] == 1 else "transposed"
    sizes = [size for size in shape if size > 1]
    if steps != [math.prod(sizes[axis + 1 :]) for axis in range(len(sizes))]:
        return "strided"
    return "offset" if offset else "contiguous"
