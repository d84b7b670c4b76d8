import os

os.environ["KERAS_BACKEND"] = "torch"

import keras
import numpy as np

x = np.array([100, -100] * 4, "float16")
np.testing.assert_allclose(keras.ops.cov(x), np.cov(x), rtol=1e-2)
