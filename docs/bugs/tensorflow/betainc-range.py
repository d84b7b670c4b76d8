# Found by tensorhound in tf.math.betainc (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(a, b, x):
    return tf.math.betainc(a, b, x)

a = tf.constant(1.0, tf.float32)
b = tf.constant(6e+32, tf.float32)
x = tf.constant(0.7, tf.float32)
want = call(tf.cast(a, tf.float64), tf.cast(b, tf.float64), tf.cast(x, tf.float64))
got = call(a, b, x)
message = "WRONG RESULT. The result is -nan, and should be 1. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=3.05e-05, err_msg=message)
print("The bug is gone.")
