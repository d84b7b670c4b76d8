# Found by tensorhound in tf.math.bessel_i1 (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(x):
    return tf.math.bessel_i1(x)

x = tf.constant(numpy.array([[80.0, 72.0, -49.0, 10.0, 100.0, -58.0, 44.0], [-70.0, -100.0, 70.0, 81.0, 47.0, -79.0, 89.0]], tf.float32.as_numpy_dtype))
want = call(tf.cast(x, tf.float64))
got = call(x)
message = "WRONG RESULT. Element [1, 6] of the result is inf, and should be 1.89053045e+37. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.numpy().ravel()[13]}\nwant {want.numpy().ravel()[13]}")
assert got.shape == want.shape, message
numpy.testing.assert_allclose(numpy.asarray(got.numpy().ravel()[13]) + numpy.float64(0), numpy.asarray(want.numpy().ravel()[13]) + numpy.float64(0), rtol=0, atol=4.99e+34, err_msg=message)
print("The bug is gone.")
