# Found by tensorhound in tf.math.segment_sum (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(data, segment_ids):
    return tf.math.segment_sum(data, segment_ids)

data = tf.constant(numpy.full((425,), 1.0), tf.bfloat16)
segment_ids = tf.constant(numpy.full((425,), 1), tf.int64)
want = call(tf.cast(data, tf.float64), segment_ids)
got = call(data, segment_ids)
message = "WRONG RESULT. Element [1] of the result is 256, and should be 425. That is 45.3 budgets of rounding, where an honest algorithm stays within 16. The same values in float64 give `want`. Probably a running total is kept in too narrow a dtype."
print(f"got  {got.numpy().ravel()[1]}\nwant {want.numpy().ravel()[1]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=59.6, err_msg=message)
print("The bug is gone.")
