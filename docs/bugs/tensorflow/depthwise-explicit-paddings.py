# DepthwiseConv2dNative leaves its result unwritten, given paddings that it should refuse.
import tensorflow as tf

x, options = tf.ones((1, 1, 1, 1)), {"padding": "SAME", "explicit_paddings": [1, 1, 0, -1, 1]}
assert tf.raw_ops.DepthwiseConv2dNative(input=3 * x, filter=7 * x, strides=[1] * 4, **options) == 21
