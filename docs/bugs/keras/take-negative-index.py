import os

os.environ["KERAS_BACKEND"] = "torch"

import keras
import numpy as np

x = np.arange(6, dtype="float32").reshape(2, 3)
np.testing.assert_array_equal(keras.ops.take(x, [-1]), np.take(x, [-1]))
