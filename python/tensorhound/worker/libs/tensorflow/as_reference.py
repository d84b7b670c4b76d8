"""TensorFlow as a reference for other code. It is imported only when it is asked."""

from typing import Any

from ...ways.references import by_namesake


def by_tensorflow(arguments: Any, name: str) -> Any:
    import tensorflow as tf

    modules = (tf.math, tf.math.special, tf.nn, tf.linalg, tf.signal)
    return by_namesake(arguments, name, modules, tf.constant)
