# Found by tensorhound in tf.linalg.eigvals (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(tensor):
    return tf.linalg.eigvals(tensor)

tensor = tf.constant(numpy.array([[complex(-8.9e-34, -7.8e-34), complex(-9.1e-34, -1e-33)], [complex(-1e-33, -6e-34), complex(-6e-34, -6.9e-34)]], tf.complex64.as_numpy_dtype))
want = call(tf.cast(tensor, tf.complex128))
got = call(tensor)
message = "WRONG RESULT. The imaginary part of element [0] of the result is -2.63024231e-34, and should be 6.01055661e-35. That is 2.69e+04 budgets of rounding, where an honest algorithm stays within 256. The same values in float64 give `want`. Probably the formula loses digits, as by cancellation."
print(f"got  {got.numpy().ravel()[0].imag}\nwant {want.numpy().ravel()[0].imag}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=4.37e-36, err_msg=message)
print("The bug is gone.")
