import os

os.environ["KERAS_BACKEND"] = "tensorflow"

import keras
import numpy as np

x = np.arange(8, dtype="float32").reshape(1, 8, 1)
got = keras.ops.adaptive_max_pool(keras.ops.array(x), output_size=1)
np.testing.assert_array_equal(got, x.max(axis=1, keepdims=True))
