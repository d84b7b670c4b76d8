import os

os.environ["KERAS_BACKEND"] = "numpy"

import keras
import numpy as np

x = np.array([200], "uint8")
np.testing.assert_allclose(keras.ops.hypot(x, x), [200 * 2**0.5], rtol=1e-5)
