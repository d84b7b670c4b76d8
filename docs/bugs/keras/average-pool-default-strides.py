import os

os.environ["KERAS_BACKEND"] = "numpy"

import keras
import numpy as np

x = np.ones((1, 4, 4, 1), "float32")
np.testing.assert_array_equal(keras.ops.average_pool(x, pool_size=2), np.ones((1, 2, 2, 1)))
