"""New values for the later calls of a user's own model. Scripts hold this function's source."""

from typing import Any

import numpy


def varied(x: Any, call: int, is_bold: bool) -> Any:
    if not call or not x.size or x.dtype.kind not in "biuf":
        return x
    steps, rolled = numpy.arange(x.size).reshape(x.shape), numpy.roll(x, call)
    if x.dtype.kind == "f" and is_bold:
        return numpy.asarray(x + 0.1 * call * numpy.sin(steps + call) ** 2, x.dtype)
    if x.dtype.kind == "f":  # within the same range; masks hold only round numbers, and stay
        has_fractions = numpy.isfinite(x).all() and (x % 1 != 0).any()
        return numpy.asarray(0.25 * x + 0.75 * rolled, x.dtype) if has_fractions else x
    if is_bold:
        return numpy.asarray(
            (rolled + (steps + 1) * call // 2) % (max(int(x.max()), 0) + 1), x.dtype
        )
    is_sorted = x.ndim == 0 or (x[..., 1:] >= x[..., :-1]).all()  # as positions and offsets are
    return x if is_sorted or x.max() <= 1 else rolled
