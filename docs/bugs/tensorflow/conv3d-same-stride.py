import os

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"
import numpy
import tensorflow as tf


def call(input, filters):
    return tf.nn.conv3d(input, filters, [1, 3, 1, 1, 1], "SAME")


input = tf.constant([[[[[-20.0]]], [[[100.0]]], [[[-100.0]]]]], tf.float32)
filters = tf.constant([[[[[1.0]]]]], tf.float32)
want = call(tf.cast(input, tf.float64), tf.cast(filters, tf.float64))
got = call(input, filters)
numpy.testing.assert_allclose(
    numpy.float64(got.numpy().ravel()[0]), numpy.float64(want.numpy().ravel()[0]), rtol=0, atol=0
)
