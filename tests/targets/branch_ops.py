"""Calls branches.cc, and aborts if breakpoints have changed a result."""

import ctypes
import functools
import os

EXPECTED = (10, 1, 5, 6)


@functools.lru_cache(maxsize=None)
def _library():
    return ctypes.CDLL(os.environ["BRANCHES_LIBRARY"])


if os.environ.get("BRANCHES_LATE") != "1":
    _library()


def classify(code: int):
    if _library().branches_classify(ctypes.c_int64(code % 4)) != EXPECTED[code % 4]:
        os.abort()
