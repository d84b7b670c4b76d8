import os

os.environ["KERAS_BACKEND"] = "tensorflow"

import keras
import numpy as np
import tensorflow as tf

x = tf.Variable([0.0])
with tf.GradientTape() as tape:
    y = keras.ops.sinc(x)
np.testing.assert_array_equal(tape.gradient(y, x), [0.0])
