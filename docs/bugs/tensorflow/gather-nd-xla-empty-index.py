import tensorflow as tf

gather = tf.function(
    lambda x, at: tf.gather_nd(x, at, bad_indices_policy="IGNORE"), jit_compile=True
)
gather(tf.ones((1, 1)), tf.zeros(0, tf.int64))
