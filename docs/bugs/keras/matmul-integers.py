import os

os.environ["KERAS_BACKEND"] = "tensorflow"

import keras
import numpy as np

x = np.array([[4097]], "int32")
np.testing.assert_array_equal(keras.ops.matmul(x, x), x @ x)
