# Under XLA, reduce_euclidean_norm of a scalar keeps its sign.
import numpy as np
import tensorflow as tf


def check_xla(function, *inputs):
    inputs = [tf.constant(x) for x in inputs]
    compiled = tf.function(function, jit_compile=True)
    np.testing.assert_allclose(compiled(*inputs), function(*inputs), atol=1e-4, strict=True)


check_xla(tf.math.reduce_euclidean_norm, -1.0)
