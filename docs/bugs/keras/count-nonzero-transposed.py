import os

os.environ["KERAS_BACKEND"] = "torch"

import keras
import numpy as np

x = np.ones((2, 3, 4), "float32")
got = keras.ops.count_nonzero(x, axis=1)
np.testing.assert_array_equal(got, np.count_nonzero(x, axis=1))
