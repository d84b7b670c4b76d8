import os

os.environ["KERAS_BACKEND"] = "jax"

import jax
import keras
import numpy as np

gradient = jax.grad(keras.ops.gelu)(np.float16(300))
np.testing.assert_allclose(gradient, 1, rtol=1e-2)
