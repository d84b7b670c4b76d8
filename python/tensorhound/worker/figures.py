"""How far a whole value is from the trusted one, as Figures in src/exec/real_model.h."""

from __future__ import annotations

from typing import Any

import numpy

_MASKED = 1e30
_WORST = 1e300  # JSON has no infinity


def figures_of(got: Any, want: Any) -> dict[str, float]:
    if got.shape != want.shape or not want.size or want.dtype.kind == "c":
        return {}
    top = float((got.argmax(-1) == want.argmax(-1)).mean()) if want.ndim else 1.0
    one, other = got.astype(float).ravel(), want.astype(float).ravel()
    is_left_out = (
        ~(abs(one) < _MASKED) & ~(abs(other) < _MASKED) & (numpy.sign(one) != -numpy.sign(other))
    )
    one, other = one[~is_left_out], other[~is_left_out]
    with numpy.errstate(all="ignore"):
        errors, lengths = abs(one - other), [numpy.linalg.norm(x) for x in (one, other)]
        is_same = not errors.any()
        cosine = 1 if is_same else numpy.nan_to_num(one @ other / lengths[0] / lengths[1], nan=-1)
        relative = 0 if is_same else numpy.linalg.norm(errors) / lengths[1]
    return {
        "largest_error": float(numpy.fmin(errors.max(initial=0), _WORST)),
        "relative_error": float(numpy.fmin(relative, _WORST)),
        "cosine": float(numpy.clip(cosine, -1, 1)),
        "top1": top,
        "elements": want.size,
    }
