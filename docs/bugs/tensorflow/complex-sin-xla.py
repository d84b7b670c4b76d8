# Found by tensorhound in tf.raw_ops.Sin (tensorflow 2.22.1): differs when compiled. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(x):
    return tf.raw_ops.Sin(x=x)

x = tf.constant(complex(1e-08, 1e-08), tf.complex64)
want = call(x)
got = tf.function(call, jit_compile=True, autograph=False)(x)
message = "WRONG RESULT. The imaginary part of the result is 0, and should be 9.99999994e-09. That is 3.54e+06 budgets of rounding, where an honest algorithm stays within 256. Eager mode gives `want`. Probably the formula loses digits, as by cancellation."
print(f"got  {got.numpy().ravel()[0].imag}\nwant {want.numpy().ravel()[0].imag}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=1.02e-12, err_msg=message)
print("The bug is gone.")
