# depthwise_conv2d with a filter longer than its input returns a result that is not empty.
import tensorflow as tf

y = tf.nn.depthwise_conv2d(tf.ones((1, 1, 1, 1)), tf.ones((1, 2, 1, 1)), (1, 1, 2, 1), "VALID")
assert y.shape[2] == 0
