import os

os.environ["KERAS_BACKEND"] = "numpy"

import keras
import numpy as np

x = keras.ops.ones(1024, dtype="bfloat16")
np.testing.assert_allclose(float(keras.ops.sum(x)), 1024, rtol=1e-2)
