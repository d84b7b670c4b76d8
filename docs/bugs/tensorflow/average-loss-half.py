# Found by tensorhound in tf.nn.compute_average_loss (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(per_example_loss, sample_weight):
    return tf.nn.compute_average_loss(per_example_loss, sample_weight=sample_weight)

per_example_loss = tf.constant(numpy.full((2,), 1.0), tf.float16)
sample_weight = tf.constant(numpy.full((32769, 1, 1), 1.0), tf.float32)
want = call(tf.cast(per_example_loss, tf.float64), tf.cast(sample_weight, tf.float64))
got = call(per_example_loss, sample_weight)
message = "WRONG RESULT. The result is inf, and should be 2. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=0.0711, err_msg=message)
print("The bug is gone.")
