# Under XLA, erfcinv loses digits near zero.
import numpy as np
import tensorflow as tf


def check_xla(function, *inputs):
    inputs = [tf.constant(x) for x in inputs]
    compiled = tf.function(function, jit_compile=True)
    np.testing.assert_allclose(compiled(*inputs), function(*inputs), atol=1e-4, strict=True)


check_xla(tf.math.erfcinv, 4.5062056e-06)
