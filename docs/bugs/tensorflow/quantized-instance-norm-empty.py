import tensorflow as tf

tf.raw_ops.QuantizedInstanceNorm(
    x=tf.bitcast(tf.zeros((1, 1, 1, 0), tf.uint8), tf.quint8),
    x_min=tf.constant(0.125, tf.float32),
    x_max=tf.constant(1.4064907, tf.float32),
)
