import os

os.environ["KERAS_BACKEND"] = "tensorflow"

import keras
import numpy as np

x = np.array([[1, 2], [3, 4]], "float32")
_, pivots = keras.ops.lu_factor(x)
# Row swaps, as SciPy and the other back ends give them.
np.testing.assert_array_equal(pivots, [1, 1])
