"""Kernels whose faults come and go, each beside the same reference."""

import os

import numpy as np


def plus_one(x: np.ndarray):
    assert x.dtype in (np.float32, np.float64)
    assert x.ndim == 1
    assert x.size > 0
    return x + 1


def _one_in(count):
    return int.from_bytes(os.urandom(4), "little") % count == 0


def race(x: np.ndarray):
    y = plus_one(x)
    if _one_in(50):
        y[-1] = -7
    return y


def noisy(x: np.ndarray):
    return plus_one(x) + np.random.default_rng().random(x.shape).astype(x.dtype)


def rare_abort(n: int):
    if _one_in(100):
        os.abort()
    return n
