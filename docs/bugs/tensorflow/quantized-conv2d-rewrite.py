import os

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "1"
import tensorflow as tf

input = tf.bitcast(tf.constant(0, tf.uint8), tf.quint8)
filter = tf.bitcast(tf.zeros((0, 1), tf.int8), tf.qint8)
min_input = tf.constant(-1.0, tf.float32)
max_input = tf.constant(0.125, tf.float32)
min_filter = tf.constant([0.0], tf.float32)
max_filter = tf.constant([[0.125]], tf.float32)
tf.raw_ops.QuantizedConv2D(
    input=input,
    filter=filter,
    min_input=min_input,
    max_input=max_input,
    min_filter=min_filter,
    max_filter=max_filter,
    strides=[-9223372036854775808, 1, 1, 1],
    padding="VALID",
    dilations=[],
)
