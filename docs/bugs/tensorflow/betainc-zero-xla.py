# Found by tensorhound in tf.math.betainc (tensorflow 2.22.1): differs when compiled. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(a, b, x):
    return tf.math.betainc(a, b, x)

a = tf.constant([3.0, 3.0, 1.0, 3.0, 3.0, 1.0, 1.0, 4.0, 2.0, 1.0, 2.0, 4.0, 3.0, 4.0, 2.0, 3.0, 4.0, 3.0, 2.0, 3.0, 3.0, 3.0, 1.0, 3.0, 4.0, 3.0, 2.0, 3.0, 3.0, 1.0, 2.0, 1.0], tf.float32)
b = tf.constant([1.0, 0.0, 1.0, 0.0, -1.0, 1.0, 0.0, -1.0, 0.0, -1.0, -1.0, 1.0, -1.0, 0.0, -1.0, 1.0, -1.0, 1.0, 0.0, -1.0, -1.0, 0.0, 0.0, -1.0, 0.0, 1.0, 1.0, -1.0, -1.0, 0.0, 0.0, 0.0], tf.float32)
x = tf.constant([1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0], tf.float32)
want = call(a, b, x)
got = tf.function(call, jit_compile=True, autograph=False)(a, b, x)
message = "WRONG RESULT. Element [6] of the result is nan, and should be 0. Eager mode gives `want`."
print(f"got  {got.numpy().ravel()[6]}\nwant {want.numpy().ravel()[6]}")
assert got.shape == want.shape, message
numpy.testing.assert_allclose(numpy.asarray(got.numpy().ravel()[6]) + numpy.float64(0), numpy.asarray(want.numpy().ravel()[6]) + numpy.float64(0), rtol=0, atol=3.01e-36, err_msg=message)
print("The bug is gone.")
