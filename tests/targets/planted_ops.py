"""Operators with known rules and planted bugs. PLANTED_FIXED=1 repairs them."""

import ctypes
import os

import numpy as np

_native = ctypes.CDLL(os.environ["PLANTED_LIBRARY"])
_has_bugs = os.environ.get("PLANTED_FIXED") != "1"


def sound(x: np.ndarray, axis: int = 0):
    if not -x.ndim <= axis < x.ndim:
        raise ValueError(f"axis {axis} is out of range for rank {x.ndim}")


def pool(x: np.ndarray, window: int, mode: str = "max"):
    """Pool in mode 'max' or 'mean'. Crashes on a valid call that few would try."""
    if x.ndim != 2:
        raise ValueError(f"x must have rank 2, not {x.ndim}")
    if mode not in ("max", "mean"):
        raise ValueError("unknown mode")
    if window < 1:
        raise ValueError("window must be positive")
    if _has_bugs and mode == "mean" and x.shape[0] == 0 and window > 2:
        _native.planted_read_null()


def pool_alias(x: np.ndarray):
    if _has_bugs and x.ndim == 3:
        _native.planted_read_null()


def blend(a: np.ndarray, b: np.ndarray, fast: bool = False):
    """Crashes only on an invalid call: the fast path skips one check."""
    if a.ndim != 2 or b.ndim != 2:
        raise ValueError("both must be matrices")
    if a.dtype != b.dtype:
        raise TypeError("dtypes differ")
    if a.shape[1] != b.shape[0]:
        if _has_bugs and fast and a.dtype == np.int16:
            os.abort()
        raise ValueError("inner sizes differ")


def checked(x: np.ndarray):
    if _has_bugs and x.dtype.kind == "f" and np.isnan(x).any():
        raise SystemError(f"invariant broken at /build/{os.getpid()}/op.cc:12 for {x.shape}")


def countdown(steps: int):
    if _has_bugs and steps == -3:
        _native.planted_spin(ctypes.c_int64(steps))


class Scale:
    def __init__(self, width: int):
        self.width = width

    def __call__(self, x: np.ndarray):
        if x.shape[-1:] != (self.width,):
            raise ValueError("the last size must be the width")
        if _has_bugs and x.ndim == 3 and not x.flags.c_contiguous:
            os._exit(3)
