"""Operators with input rules that are easy, and hard, to put in words."""

import numpy as np


def product(a: np.ndarray, b: np.ndarray):
    if a.ndim == 0 or b.ndim == 0 or a.shape[-1] != b.shape[0]:
        raise ValueError("the inner sizes differ")


def picky(a: int, b: int, c: int):
    if a not in (0, 1, 2) or not 0 <= b <= 3 or not 0 <= c <= 3 or (a * b + c) % 3 != 1:
        raise ValueError("no")
