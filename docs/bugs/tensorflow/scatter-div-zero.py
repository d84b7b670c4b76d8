import tensorflow as tf

with tf.Graph().as_default(), tf.compat.v1.Session() as session:
    variable = tf.compat.v1.Variable(tf.constant([[[[1]]]], tf.int64), use_resource=False)
    session.run(variable.initializer)
    session.run(
        tf.raw_ops.ScatterDiv(
            ref=variable._ref(),
            indices=tf.constant(0, tf.int64),
            updates=tf.constant([[[0]]], tf.int64),
        )
    )
