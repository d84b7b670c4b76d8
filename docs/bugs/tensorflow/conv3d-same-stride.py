# Found by tensorhound in tf.nn.conv3d (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(input, filters):
    return tf.nn.conv3d(input, filters, [1, 3, 1, 1, 1], "SAME")

input = tf.constant(numpy.array([[[[[-20.0]]], [[[100.0]]], [[[-100.0]]]]], tf.float32.as_numpy_dtype))
filters = tf.constant(numpy.array([[[[[1.0]]]]], tf.float32.as_numpy_dtype))
want = call(tf.cast(input, tf.float64), tf.cast(filters, tf.float64))
got = call(input, filters)
message = "WRONG RESULT. Element [0, 0, 0, 0, 0] of the result is -20, and should be 100. No rounding is involved. The same values in float64 give `want`."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
assert got.shape == want.shape, message
numpy.testing.assert_allclose(numpy.asarray(got.numpy().ravel()[0]) + numpy.float64(0), numpy.asarray(want.numpy().ravel()[0]) + numpy.float64(0), rtol=0, atol=0, err_msg=message)
print("The bug is gone.")
