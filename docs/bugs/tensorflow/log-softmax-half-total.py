import numpy
import tensorflow as tf


def call(logits):
    return tf.raw_ops.LogSoftmax(logits=logits)


logits = tf.constant(numpy.full((65537,), 1.0), tf.float16)
want = call(tf.cast(logits, tf.float64))
got = call(logits)
numpy.testing.assert_allclose(
    numpy.float64(got.numpy().ravel()[0]),
    numpy.float64(want.numpy().ravel()[0]),
    rtol=0,
    atol=0.193,
)
