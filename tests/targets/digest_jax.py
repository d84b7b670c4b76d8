"""Describes a tensor completely, so that two ways of building it can be compared."""

import digest_numpy
import jax
import numpy as np


def digest(x):
    return f"{x.dtype!r} {digest_numpy.digest(np.asarray(x))}"


def raise_digest(x: jax.Array):
    raise LookupError(digest(x))
