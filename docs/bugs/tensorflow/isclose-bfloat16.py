import numpy
import tensorflow as tf


def call(a, b_0):
    return tf.experimental.numpy.isclose(a, (b_0,), rtol=1.0)


a = tf.constant([1.0], tf.bfloat16)
b_0 = tf.constant(70, tf.int8)
want = call(tf.cast(a, tf.float64), b_0)
got = call(a, b_0)
numpy.testing.assert_allclose(numpy.float64(got), numpy.float64(want), rtol=0, atol=0)
