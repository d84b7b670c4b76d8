import os

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"
import numpy
import tensorflow as tf

input = tf.constant(1.0, tf.float32)
min_range = tf.constant(1.0, tf.float32)
max_range = tf.constant(numpy.full((2,), 1.0), tf.float32)
tf.quantization.quantize(
    input, min_range, max_range, tf.quint8, mode="SCALED", round_mode="HALF_TO_EVEN"
)
