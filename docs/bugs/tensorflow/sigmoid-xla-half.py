# Found by tensorhound in tf.raw_ops.Sigmoid (tensorflow 2.22.1): differs when compiled. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(x):
    return tf.raw_ops.Sigmoid(x=x)

x = tf.constant(-12.0, tf.float16)
want = call(x)
got = tf.function(call, jit_compile=True, autograph=False)(x)
message = "WRONG RESULT. The result is 0, and should be 6.13927841e-06. That is 49.5 budgets of rounding, where an honest algorithm stays within 16. Eager mode gives `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=1.98e-06, err_msg=message)
print("The bug is gone.")
