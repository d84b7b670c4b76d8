"""Ways that turn ordinary inputs into sparse ones, and their results back."""

from typing import Any

import numpy
import tensorflow as tf

from ...ways.arrays import is_real, mapped
from ...ways.common import leaves


def thinned(call: Any, count: int) -> Any:
    """Zeroes two elements in five, in the real ones among the first so many inputs."""

    def thin(x: Any) -> Any:
        return mapped(x, lambda y, _: y * (numpy.arange(y.size).reshape(y.shape) * 3 % 5 < 3) + 0)

    return lambda *xs: call(*[thin(x) if i < count and is_real(x) else x for i, x in enumerate(xs)])


def with_zeros(call: Any, count: int) -> Any:
    """Likewise, and makes the results dense."""

    def dense(y: Any) -> Any:
        return tf.sparse.to_dense(tf.sparse.reorder(y)) if isinstance(y, tf.SparseTensor) else y

    return lambda *inputs: [dense(y) for y in leaves(thinned(call, count)(*inputs))]


def on_sparse(call: Any, layout: str, count: int) -> Any:
    assert layout == "coo"
    return lambda *xs: call(
        *[tf.sparse.from_dense(x) if i < count and is_real(x) else x for i, x in enumerate(xs)]
    )
