import tensorflow as tf

tf.raw_ops.SquaredDifference(
    x=tf.zeros((268435457, 0), tf.float32), y=tf.zeros((268435457, 3, 2, 3, 2, 4, 1, 0), tf.float32)
)
