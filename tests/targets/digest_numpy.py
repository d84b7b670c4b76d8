"""Describes an array completely, so that two ways of building it can be compared."""

import hashlib

import numpy as np


def digest(x):
    elements = hashlib.sha256(repr(x.ravel().tolist()).encode()).hexdigest()
    return f"{x.dtype} {x.shape} {x.strides if x.size else ''} {elements}"


def raise_digest(x: np.ndarray):
    raise LookupError(digest(x))
