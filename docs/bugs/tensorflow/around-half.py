import numpy
import tensorflow as tf


def call(a_0):
    return tf.experimental.numpy.around((a_0,), decimals=3)


a_0 = tf.constant(400.0, tf.float16)
want = call(tf.cast(a_0, tf.float64))
got = call(a_0)
numpy.testing.assert_allclose(numpy.float64(got), numpy.float64(want), rtol=0, atol=11.4)
