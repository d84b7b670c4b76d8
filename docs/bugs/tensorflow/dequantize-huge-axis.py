import os

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"
import tensorflow as tf

tf.quantization.dequantize(tf.bitcast(1, tf.qint32), 1.0, [[1.0]], axis=2**62)
