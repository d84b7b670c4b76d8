"""Describes an array of MLX completely, so that two ways of building it can be compared."""

import digest_numpy
import mlx.core as mx
import numpy as np


def digest(x):
    elements = np.array(x.astype(mx.float32) if x.dtype == mx.bfloat16 else x)
    return f"{x.dtype} {digest_numpy.digest(elements.copy())}"


def raise_digest(x: mx.array):
    raise LookupError(digest(x))
