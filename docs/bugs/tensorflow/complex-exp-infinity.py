# Found by tensorhound in tf.experimental.numpy.exp (tensorflow 2.22.1): differs when compiled, given NaN or infinity. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(x):
    return tf.experimental.numpy.exp(x)

x = tf.constant(numpy.array(complex(float("-inf"), float("-inf")), tf.complex64.as_numpy_dtype))
want = call(x)
got = tf.function(call, jit_compile=True, autograph=False)(x)
message = "WRONG RESULT. The real part of the result is -nan, and should be 0. Eager mode gives `want`."
print(f"got  {got.numpy().ravel()[0].real}\nwant {want.numpy().ravel()[0].real}")
assert got.shape == want.shape, message
numpy.testing.assert_allclose(numpy.asarray(got.numpy().ravel()[0].real) + numpy.float64(0), numpy.asarray(want.numpy().ravel()[0].real) + numpy.float64(0), rtol=0, atol=3.01e-36, err_msg=message)
print("The bug is gone.")
