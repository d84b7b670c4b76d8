import tensorflow as tf


def call(x0):
    return [tf.nn.top_k(x0, index_type=tf.int64)[0]]


x0 = tf.constant([1.0], tf.bfloat16)
tf.function(call, jit_compile=True, autograph=False)(x0)
