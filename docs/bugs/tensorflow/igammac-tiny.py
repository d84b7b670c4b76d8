# Found by tensorhound in tf.raw_ops.Igammac (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(a, x):
    return tf.raw_ops.Igammac(a=a, x=x)

a = tf.constant(1e-08, tf.float32)
x = tf.constant([[0.48611262, 0.98743916, 0.96178526], [1.0, 0.7231837, 0.0]], tf.float32)
want = call(tf.cast(a, tf.float64), tf.cast(x, tf.float64))
got = call(a, x)
message = "WRONG RESULT. Element [1, 1] of the result is 1.13248825e-06, and should be 3.57773822e-09. That is 2.76e+08 budgets of rounding, where an honest algorithm stays within 256. The same values in float64 give `want`."
print(f"got  {got.numpy().ravel()[4]}\nwant {want.numpy().ravel()[4]}")
assert got.shape == want.shape, message
numpy.testing.assert_allclose(numpy.asarray(got.numpy().ravel()[4]) + numpy.float64(0), numpy.asarray(want.numpy().ravel()[4]) + numpy.float64(0), rtol=0, atol=1.05e-12, err_msg=message)
print("The bug is gone.")
