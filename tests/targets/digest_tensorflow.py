"""Describes a tensor completely, so that two ways of building it can be compared."""

import digest_numpy
import numpy as np
import tensorflow as tf


def digest(x):
    if isinstance(x, tf.SparseTensor):
        return " ".join(map(digest, (x.indices, x.values, x.dense_shape)))
    return f"{x.dtype!r} {digest_numpy.digest(np.asarray(x.numpy()))}"


def raise_digest(x: tf.Tensor):
    raise LookupError(digest(x))
