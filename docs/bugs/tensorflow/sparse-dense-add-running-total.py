# Found by tensorhound in tf.raw_ops.SparseTensorDenseAdd (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(a_indices, a_values, b):
    return tf.raw_ops.SparseTensorDenseAdd(a_indices=a_indices, a_values=a_values, a_shape=[2], b=b)

a_indices = tf.constant(numpy.full((392, 1), 1), tf.int64)
a_values = tf.constant(numpy.full((392,), 1.0), tf.bfloat16)
b = tf.constant(numpy.full((2,), 1.0), tf.bfloat16)
want = call(a_indices, tf.cast(a_values, tf.float64), tf.cast(b, tf.float64))
got = call(a_indices, a_values, b)
message = "WRONG RESULT. Element [1] of the result is 256, and should be 393. That is 41.2 budgets of rounding, where an honest algorithm stays within 16. The same values in float64 give `want`. Probably a running total is kept in too narrow a dtype."
print(f"got  {got.numpy().ravel()[1]}\nwant {want.numpy().ravel()[1]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=53.3, err_msg=message)
print("The bug is gone.")
