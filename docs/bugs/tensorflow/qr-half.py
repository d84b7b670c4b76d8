# Found by tensorhound in tf.linalg.qr (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(input):
    return tf.linalg.qr(input)

input = tf.constant(numpy.full((2, 1), 1e-05), tf.float16)
want = call(tf.cast(input, tf.float64))[0]
got = call(input)[0]
message = "WRONG RESULT. Element [0, 0] of result 0 is 1, and should be -0.707106781. That is 1.06e+03 budgets of rounding, where an honest algorithm stays within 16. The same values in float64 give `want`. Probably the formula loses digits, as by cancellation."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=0.0258, err_msg=message)
print("The bug is gone.")
