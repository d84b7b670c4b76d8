"""As correct_ops, without PyTorch."""

import numpy as np


def _array(x, rank=1):
    assert x.dtype in (np.float32, np.float64)
    assert x.ndim == rank
    assert x.size > 0


def softplus(x: np.ndarray):
    _array(x)
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def differences(x: np.ndarray):
    _array(x)
    return x[1:] - x[:-1]


def sorted_downwards(x: np.ndarray):
    _array(x)
    return np.sort(x)[::-1]


def clip(x: np.ndarray, limit: float = 1.0):
    _array(x)
    assert 0 <= limit < 100
    return np.minimum(np.maximum(x, -limit), limit)


def diagonal(x: np.ndarray):
    _array(x, 2)
    positions = np.arange(min(x.shape))
    return x[positions, positions]


def rolled(x: np.ndarray):
    _array(x)
    return np.concatenate([x[-1:], x[:-1]])


def largest_position(x: np.ndarray):
    _array(x)
    return int(np.argmax(x))


def row_means(x: np.ndarray):
    _array(x, 2)
    return x.mean(1)


def blocks_needed(length: int, block: int = 16):
    assert length >= 0
    assert block > 0
    return -(-length // block)


def next_power_of_two(n: int):
    assert 0 < n < 2**40
    return 1 << (n - 1).bit_length()


PAIRS = [
    (softplus, lambda x: np.logaddexp(0, x)),
    (differences, lambda x: np.diff(x)),
    (sorted_downwards, None),
    (clip, lambda x, limit=1.0: np.clip(x, -limit, limit)),
    (diagonal, lambda x: np.diagonal(x)),
    (rolled, lambda x: np.roll(x, 1)),
    (largest_position, None),
    (row_means, None),
    (blocks_needed, lambda length, block=16: (length + block - 1) // block),
    (next_power_of_two, None),
]
