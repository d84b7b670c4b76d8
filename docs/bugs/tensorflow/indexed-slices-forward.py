import tensorflow as tf

params = tf.ones(2, tf.float64)
with tf.autodiff.ForwardAccumulator(params, tf.ones_like(params)):
    tf.raw_ops.Gather(params=params, indices=1)
