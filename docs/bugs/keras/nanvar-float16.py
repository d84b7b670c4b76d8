import os

os.environ["KERAS_BACKEND"] = "torch"

import keras
import numpy as np

x = np.array([100, -100] * 4, "float16")
np.testing.assert_allclose(keras.ops.nanvar(x), 10000, rtol=1e-2)
