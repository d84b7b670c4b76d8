# Found by tensorhound in tf.math.log1p (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(x):
    return tf.math.log1p(x)

x = tf.constant([complex(-0.000564508, -0.00061597966), complex(4.9523078e-05, 0.00091756374), complex(-0.00024534852, 0.001), complex(-0.0007901386, -0.00068536843), complex(-0.001, -0.001), complex(0.0001825493, -3.4756158e-05), complex(-0.00048478018, -0.00055893476), complex(-0.0004762344, -0.00018268489), complex(0.001, -0.00017778599)], tf.complex64)
want = call(tf.cast(x, tf.complex128))
got = call(x)
message = "WRONG RESULT. The real part of element [1] of the result is 4.99986636e-05, and should be 4.99427714e-05. That is 257 budgets of rounding, where an honest algorithm stays within 256. The same values in float64 give `want`. Probably the formula loses digits, as by cancellation."
print(f"got  {got.numpy().ravel()[1].real}\nwant {want.numpy().ravel()[1].real}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=1.02e-07, err_msg=message)
numpy.testing.assert_allclose(numpy.asarray(got.numpy().ravel()[1].real) + numpy.float64(0), numpy.asarray(want.numpy().ravel()[1].real) + numpy.float64(0), rtol=0, atol=5.58e-08, err_msg=message)
print("The bug is gone.")
