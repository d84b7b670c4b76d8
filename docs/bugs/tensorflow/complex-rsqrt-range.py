# Found by tensorhound in tf.raw_ops.Rsqrt (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(x):
    return tf.raw_ops.Rsqrt(x=x)

x = tf.constant(numpy.array(complex(-1e-31, -1e-31), tf.complex64.as_numpy_dtype))
want = call(tf.cast(x, tf.complex128))
got = call(x)
message = "WRONG RESULT. The real part of the result is inf, and should be 1.01761187e+15. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.numpy().ravel()[0].real}\nwant {want.numpy().ravel()[0].real}")
assert got.shape == want.shape, message
numpy.testing.assert_allclose(numpy.asarray(got.numpy().ravel()[0].real) + numpy.float64(0), numpy.asarray(want.numpy().ravel()[0].real) + numpy.float64(0), rtol=0, atol=1.2e+11, err_msg=message)
print("The bug is gone.")
