import numpy
import tensorflow as tf


def call(tensor):
    return tf.norm(tensor)


tensor = tf.constant(numpy.full((2, 4), -100.0), tf.float16)
want = call(tf.cast(tensor, tf.float64))
got = call(tensor)
numpy.testing.assert_allclose(numpy.float64(got), numpy.float64(want), rtol=0, atol=6.72)
