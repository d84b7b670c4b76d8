"""Says of a real tensor only what is needed to draw one like it. Its elements may be private."""

from __future__ import annotations

import decimal
import math
from typing import Any

import numpy as np

from ..recipes import fill_of

# At or below this, the least element of a real tensor stands for "masked".
LARGEST_FILLER = -1e4
MOST_ELEMENTS_WITH_STRUCTURE = 2**14
_UP, _DOWN = (decimal.Context(2, way) for way in (decimal.ROUND_CEILING, decimal.ROUND_FLOOR))


def range_within(low: float, high: float) -> dict[str, float]:
    """Two digits of each end, rounded inwards, so that an index stays one."""
    ends = float(_UP.create_decimal(f"{low:.6g}")), float(_DOWN.create_decimal(f"{high:.6g}"))
    if ends[0] > ends[1]:
        ends = (min(ends, key=abs),) * 2
    return {"low": ends[0], "high": ends[1]}


def summary_of(elements: Any) -> dict[str, Any]:
    """`elements` is a NumPy array that is not empty."""
    real = elements.real
    low, high = float(real.min()), float(real.max())
    summary: dict[str, Any] = {}
    may_be_filler = low <= LARGEST_FILLER if real.dtype.kind == "f" else low < -1
    if may_be_filler and low < high:
        rest = float(real[real > low].min())
        # A label such as -100 is the only negative one, and a mask's filler lies far from the rest.
        if rest > low / 100 if real.dtype.kind == "f" else rest >= 0:
            summary["mask"] = low if math.isfinite(low) else {"float": "-inf"}
            low = rest
    is_finite = math.isfinite(low) and math.isfinite(high)
    if not is_finite or ("mask" not in summary and real.size <= MOST_ELEMENTS_WITH_STRUCTURE):
        flat = real.ravel()
        finite = flat if is_finite else flat[np.isfinite(flat)]
        summary = {"fill": fill_of(elements, flat, finite)}
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0, 0)
    return {"fill": "random", **summary, **range_within(low, high)}
