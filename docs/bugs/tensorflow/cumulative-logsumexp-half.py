# Found by tensorhound in tf.math.cumulative_logsumexp (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(x):
    return tf.math.cumulative_logsumexp(x)

x = tf.constant(numpy.full((476,), 1.0), tf.float16)
want = call(tf.cast(x, tf.float64))
got = call(x)
message = "WRONG RESULT. Element [447] of the result is 7.23828125, and should be 7.10479323. That is 18.9 budgets of rounding, where an honest algorithm stays within 16. The same values in float64 give `want`. Probably a running total is kept in too narrow a dtype."
print(f"got  {got.numpy().ravel()[447]}\nwant {want.numpy().ravel()[447]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=0.114, err_msg=message)
print("The bug is gone.")
