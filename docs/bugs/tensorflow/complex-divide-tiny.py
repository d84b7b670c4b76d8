# Found by tensorhound in tf.math.xdivy (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(x, y):
    return tf.math.xdivy(x, y)

x = tf.constant(complex(1.0, 0.0), tf.complex64)
y = tf.constant([[complex(2e-37, -2e-37), complex(-3.8e-38, -1.8e-37)], [complex(-2e-37, -1.4e-37), complex(-1.3e-37, 2e-37)]], tf.complex64)
want = call(tf.cast(x, tf.complex128), tf.cast(y, tf.complex128))
got = call(x, y)
message = "WRONG RESULT. The imaginary part of element [0, 1] of the result is 5.55555545e+36, and should be 5.31852013e+36. That is 1.17e+05 budgets of rounding, where an honest algorithm stays within 256. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.numpy().ravel()[1].imag}\nwant {want.numpy().ravel()[1].imag}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=7.35e+32, err_msg=message)
print("The bug is gone.")
