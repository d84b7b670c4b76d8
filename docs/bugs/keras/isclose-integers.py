import os

os.environ["KERAS_BACKEND"] = "torch"

import keras
import numpy as np

a, b = np.array([10], "int32"), np.array([11], "int32")
np.testing.assert_array_equal(keras.ops.isclose(a, b, atol=2), np.isclose(a, b, atol=2))
