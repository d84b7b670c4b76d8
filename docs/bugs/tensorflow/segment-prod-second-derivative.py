import numpy as np
import tensorflow as tf

x = tf.Variable([0.0])
with tf.GradientTape() as outer:
    with tf.GradientTape() as inner:
        y = tf.math.unsorted_segment_prod(x, [1], 2)
    slope = inner.gradient(y, x)
assert np.isfinite(outer.gradient(slope, x))
