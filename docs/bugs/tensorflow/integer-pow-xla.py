# Under XLA, integer pow ignores the high bits of its exponent.
import numpy as np
import tensorflow as tf


def check_xla(function, *inputs):
    inputs = [tf.constant(x) for x in inputs]
    compiled = tf.function(function, jit_compile=True)
    np.testing.assert_allclose(compiled(*inputs), function(*inputs), atol=1e-4, strict=True)


check_xla(tf.math.pow, np.int16([3]), np.int16([72]))
