import numpy as np
import tensorflow as tf


def check_xla(function, *inputs):
    inputs = [tf.constant(x) for x in inputs]
    compiled = tf.function(function, jit_compile=True)
    np.testing.assert_allclose(compiled(*inputs), function(*inputs), atol=0.0001, strict=True)


check_xla(lambda x: tf.linalg.slogdet(x)[0], np.ones((4, 4), "float32"))
