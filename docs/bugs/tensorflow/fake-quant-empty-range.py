import numpy
import tensorflow as tf


def call(inputs, min, max):
    return tf.quantization.fake_quant_with_min_max_vars(inputs, min, max)


inputs = tf.constant(1.0, tf.float32)
min = tf.constant(0.0, tf.float32)
max = tf.constant(0.0, tf.float32)
want = call(inputs, min, max)
got = tf.function(call, jit_compile=True, autograph=False)(inputs, min, max)
numpy.testing.assert_allclose(numpy.float64(got), numpy.float64(want), rtol=0, atol=3.01e-36)
