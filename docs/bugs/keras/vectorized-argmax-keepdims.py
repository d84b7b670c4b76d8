import os

os.environ["KERAS_BACKEND"] = "torch"

import keras
import numpy as np

x = keras.ops.ones((2, 3, 4))
got = keras.ops.vectorized_map(lambda row: keras.ops.argmax(row, keepdims=True), x)
np.testing.assert_equal(tuple(got.shape), (2, 1, 1))
