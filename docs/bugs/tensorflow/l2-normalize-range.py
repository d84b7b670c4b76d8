# Found by tensorhound in tf.math.l2_normalize (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(x):
    return tf.math.l2_normalize(x)

x = tf.constant(-1e+24, tf.float32)
want = call(tf.cast(x, tf.float64))
got = call(x)
message = "WRONG RESULT. The result is -0, and should be -1. That is 8.39e+06 budgets of rounding, where an honest algorithm stays within 256. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=3.05e-05, err_msg=message)
print("The bug is gone.")
