# The second derivative of unsorted_segment_prod is NaN at zero.
import numpy as np
import tensorflow as tf


def gradient(function, x):
    x = tf.Variable(x)
    with tf.GradientTape() as tape:
        y = function(x)
    return tape.gradient(y, x)


x = tf.Variable([0.0])
with tf.GradientTape() as outer:
    with tf.GradientTape() as inner:
        y = tf.math.unsorted_segment_prod(x, [1], 2)
    slope = inner.gradient(y, x)
assert np.isfinite(outer.gradient(slope, x))
