# Found by tensorhound in tf.raw_ops.BiasAddGrad (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(out_backprop):
    return tf.raw_ops.BiasAddGrad(out_backprop=out_backprop)

out_backprop = tf.constant(numpy.full((64, 3, 2, 1), 1.0), tf.bfloat16)
want = call(tf.cast(out_backprop, tf.float64))
got = call(out_backprop)
message = "WRONG RESULT. Element [0] of the result is 256, and should be 384. That is 38.8 budgets of rounding, where an honest algorithm stays within 16. The same values in float64 give `want`. Probably a running total is kept in too narrow a dtype."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=52.8, err_msg=message)
print("The bug is gone.")
