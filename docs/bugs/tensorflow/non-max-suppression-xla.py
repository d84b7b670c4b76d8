import numpy
import tensorflow as tf


def call(x0, x1):
    return [tf.image.non_max_suppression(x0, x1, 5)]


x0 = tf.constant(numpy.full((4, 4), 1.0), tf.float32)
x1 = tf.constant(numpy.full((4,), 1.0), tf.float32)
tf.function(call, jit_compile=True, autograph=False)(x0, x1)
