# Found by tensorhound in tf.math.log (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(x):
    return tf.math.log(x)

x = tf.constant(numpy.full((4,), complex(-1e-30, 0.0)), tf.complex64)
want = call(tf.cast(x, tf.complex128))
got = call(x)
message = "WRONG RESULT. The real part of element [0] of the result is -nan, and should be -69.0775528. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.numpy().ravel()[0].real}\nwant {want.numpy().ravel()[0].real}")
assert got.shape == want.shape, message
numpy.testing.assert_allclose(numpy.asarray(got.numpy().ravel()[0].real) + numpy.float64(0), numpy.asarray(want.numpy().ravel()[0].real) + numpy.float64(0), rtol=0, atol=1.61e+03, err_msg=message)
print("The bug is gone.")
