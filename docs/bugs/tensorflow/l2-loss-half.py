# Found by tensorhound in tf.nn.l2_loss (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(t):
    return tf.nn.l2_loss(t)

t = tf.constant(numpy.full((4, 3, 3), -0.00074), tf.float16)
want = call(tf.cast(t, tf.float64))
got = call(t)
message = "WRONG RESULT. The result is 8.58306885e-06, and should be 9.85816587e-06. That is 20.1 budgets of rounding, where an honest algorithm stays within 16. The same values in float64 give `want`. Probably a running total is kept in too narrow a dtype."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=1.02e-06, err_msg=message)
print("The bug is gone.")
