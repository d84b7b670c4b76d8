# Found by tensorhound in tf.linalg.matrix_rank (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(a):
    return tf.linalg.matrix_rank(a)

a = tf.constant(numpy.array([[1100000000000.0, -6.963521e+37, -3.4e+38]], tf.float32.as_numpy_dtype))
want = call(tf.cast(a, tf.float64))
got = call(a)
message = "WRONG RESULT. The result is 0, and should be 1. No rounding is involved. The same values in float64 give `want`."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=0, err_msg=message)
print("The bug is gone.")
