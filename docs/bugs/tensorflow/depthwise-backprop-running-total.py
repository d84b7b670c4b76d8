# Found by tensorhound in tf.nn.depthwise_conv2d_backprop_filter (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(input, out_backprop):
    return tf.nn.depthwise_conv2d_backprop_filter(input, [1, 1, 1, 1], out_backprop, [1, 1, 1, 1], "SAME")

input = tf.constant(numpy.full((1, 801, 3, 1), 1.0), tf.float16)
out_backprop = tf.constant(numpy.full((1, 801, 3, 1), 1.0), tf.float16)
want = call(tf.cast(input, tf.float64), tf.cast(out_backprop, tf.float64))
got = call(input, out_backprop)
message = "WRONG RESULT. Element [0, 0, 0, 0] of the result is 2048, and should be 2403. That is 145 budgets of rounding, where an honest algorithm stays within 16. The same values in float64 give `want`. Probably a running total is kept in too narrow a dtype."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=39.2, err_msg=message)
print("The bug is gone.")
