import os

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"
import tensorflow as tf

tf.quantization.dequantize(
    tf.bitcast(tf.zeros((0,), tf.uint8), tf.quint8),
    tf.constant(1.0, tf.float32),
    tf.constant(1.0, tf.float32),
    mode="SCALED",
)
