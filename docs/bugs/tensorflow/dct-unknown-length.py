import tensorflow as tf

dct = tf.function(
    lambda x: tf.signal.dct(x, n=True),
    input_signature=[tf.TensorSpec([None])],
    jit_compile=True,
    autograph=False,
)
dct(tf.ones(2))
