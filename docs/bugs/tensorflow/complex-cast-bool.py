# In eager mode, an imaginary number is cast to false.
import numpy as np
import tensorflow as tf


def check_xla(function, *inputs):
    inputs = [tf.constant(x) for x in inputs]
    compiled = tf.function(function, jit_compile=True)
    np.testing.assert_allclose(compiled(*inputs), function(*inputs), atol=1e-4, strict=True)


check_xla(lambda x: tf.cast(x, tf.bool), np.complex64(1j))
