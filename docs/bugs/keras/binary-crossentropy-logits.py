import os

os.environ["KERAS_BACKEND"] = "numpy"

import keras
import numpy as np

target, logits = np.array([0], "float16"), np.array([10], "float16")
np.testing.assert_allclose(
    keras.ops.binary_crossentropy(target, logits, from_logits=True), [10], rtol=1e-2
)
