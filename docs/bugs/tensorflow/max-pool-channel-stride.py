# max_pool ignores a stride over channels, and under XLA does not.
import numpy as np
import tensorflow as tf


def check_xla(function, *inputs):
    inputs = [tf.constant(x) for x in inputs]
    compiled = tf.function(function, jit_compile=True)
    np.testing.assert_allclose(compiled(*inputs), function(*inputs), atol=1e-4, strict=True)


check_xla(lambda x: tf.nn.max_pool(x, 1, [1, 1, 2], "VALID"), np.ones((1, 1, 2), "float32"))
