import tensorflow as tf

orig_input = tf.constant([[[[1.0]]]], tf.float32)
orig_output = tf.constant([[[[1.0]]]], tf.float32)
grad = tf.constant([[[[1.0]]]], tf.float32)
tf.raw_ops.MaxPoolGradV2(
    orig_input=orig_input,
    orig_output=orig_output,
    grad=grad,
    ksize=[1, 0, 1, 1],
    strides=[1, 1, 1, 1],
    padding="SAME",
)
