# DepthToSpace cuts a depth to 32 bits.
import tensorflow as tf

assert tf.nn.depth_to_space(tf.zeros((0, 1, 1, 2**32)), 2).shape[3] == 2**30
