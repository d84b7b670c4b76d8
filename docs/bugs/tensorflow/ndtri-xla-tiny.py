# Found by tensorhound in tf.raw_ops.Ndtri (tensorflow 2.22.1): differs when compiled. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(x):
    return tf.raw_ops.Ndtri(x=x)

x = tf.constant(2e-36, tf.float32)
want = call(x)
got = tf.function(call, jit_compile=True, autograph=False)(x)
message = "WRONG RESULT. The result is -inf, and should be -12.5495052. Eager mode gives `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=0.00046, err_msg=message)
print("The bug is gone.")
