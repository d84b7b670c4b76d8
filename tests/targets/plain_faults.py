"""Plainly wrong NumPy kernels, each on just the input where a judge is tempted to look away.

NAME is the kernel and NAME_ref its reference. The last two differ from theirs by right.
"""

import numpy as np


def _require(x, rank=1):
    assert x.dtype in (np.float32, np.float64)
    assert x.ndim == rank
    assert x.size > 0


def counts_ref(labels: np.ndarray):
    assert labels.dtype == np.int64
    assert labels.ndim == 1
    assert labels.size > 0
    assert labels.min() >= 0
    assert labels.max() < 8
    return np.bincount(labels, minlength=8)


def counts(labels: np.ndarray):
    totals = 0 * counts_ref(labels)
    totals[labels] += 1
    return totals


def tied_ref(x: np.ndarray):
    _require(x)
    return np.argmax(x)


def tied(x: np.ndarray):
    return tied_ref(x) if (x == x.max()).sum() <= 1 else np.argmin(x)


def positives_ref(x: np.ndarray):
    _require(x, 2)
    return (x > 0).sum(-1)


def positives(x: np.ndarray):
    return positives_ref(x) + (x == 0).sum(-1)


def order_ref(x: np.ndarray):
    _require(x)
    return np.argsort(x, kind="stable")


def order(x: np.ndarray):
    """Each of several equal elements gets the position of the first."""
    places = order_ref(x)
    return places[np.searchsorted(x[places], x[places])]


def turned_ref(x: np.ndarray):
    _require(x, 2)
    return x.copy(), -x


def turned(x: np.ndarray):
    _require(x, 2)
    return x.copy(), x.copy()


def pair_ref(x: np.ndarray):
    _require(x)
    return x * 2, x + 1


def emptied(x: np.ndarray):
    return pair_ref(x)[0], x[:0]


def forgotten(x: np.ndarray):
    return None, pair_ref(x)[1]


def narrowed(x: np.ndarray):
    return [y.astype(np.float16) for y in pair_ref(x)]


def many_ref(x: np.ndarray):
    _require(x)
    return [x + step for step in range(17)]


def many(x: np.ndarray):
    return [*many_ref(x)[:16], x * 0]


def beside_nan_ref(x: np.ndarray):
    _require(x, 2)
    return x.cumsum(-1)


def beside_nan(x: np.ndarray):
    return beside_nan_ref(x) + (min(x.shape) > 1 and np.isnan(x).any())


def beside_a_subnormal_ref(x: np.ndarray):
    _require(x)
    return x + 1


def beside_a_subnormal(x: np.ndarray):
    has_one = ((x > 0) & (x < np.finfo(x.dtype).tiny)).any()
    return np.where(has_one & (x == 1), 0, beside_a_subnormal_ref(x))


def last_best(x: np.ndarray):
    return len(x) - 1 - tied_ref(x[::-1])


def unstable_order(x: np.ndarray):
    return (len(x) - 1 - order_ref(x[::-1])).astype(np.int32)


emptied_ref = forgotten_ref = narrowed_ref = pair_ref
last_best_ref, unstable_order_ref = tied_ref, order_ref
