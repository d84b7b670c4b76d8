import numpy
import tensorflow as tf


def call(window_length):
    return tf.signal.kaiser_window(window_length)


window_length = tf.constant(1, tf.int32)
want = call(window_length)
got = tf.function(call, jit_compile=True, autograph=False)(window_length)
numpy.testing.assert_allclose(numpy.float64(got), numpy.float64(want), rtol=0, atol=3.05e-05)
