# Found by tensorhound in tf.experimental.numpy.isclose (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(a, b_0):
    return tf.experimental.numpy.isclose(a, (b_0,), rtol=1.0)

a = tf.constant(numpy.array([1.0], tf.bfloat16.as_numpy_dtype))
b_0 = tf.constant(numpy.array(70, tf.int8.as_numpy_dtype))
want = call(tf.cast(a, tf.float64), b_0)
got = call(a, b_0)
message = "WRONG RESULT. Element [0] of the result is 0, and should be 1. No rounding is involved. The same values in float64 give `want`."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=0, err_msg=message)
print("The bug is gone.")
