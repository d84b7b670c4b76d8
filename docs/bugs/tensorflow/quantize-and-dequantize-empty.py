import tensorflow as tf

tf.quantization.quantize_and_dequantize(
    tf.zeros((0, 4294967296), tf.float32),
    3.0,
    tf.constant([[1.0]], tf.float32),
    axis=tf.constant(1.0, tf.float32),
)
