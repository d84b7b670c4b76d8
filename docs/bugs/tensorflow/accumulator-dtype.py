import tensorflow as tf

with tf.Graph().as_default(), tf.compat.v1.Session() as session:
    handle = tf.raw_ops.ConditionalAccumulator(dtype=tf.float32, shape=None)
    session.run(
        tf.raw_ops.AccumulatorApplyGradient(
            handle=handle, local_step=1, gradient=tf.constant(1, tf.int64)
        )
    )
