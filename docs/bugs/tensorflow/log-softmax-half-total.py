# Found by tensorhound in tf.raw_ops.LogSoftmax (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(logits):
    return tf.raw_ops.LogSoftmax(logits=logits)

logits = tf.constant(numpy.full((65537,), 1.0), tf.float16)
want = call(tf.cast(logits, tf.float64))
got = call(logits)
message = "WRONG RESULT. Element [0] of the result is -inf, and should be -11.0903701. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
assert got.shape == want.shape, message
numpy.testing.assert_allclose(numpy.asarray(got.numpy().ravel()[0]) + numpy.float64(0), numpy.asarray(want.numpy().ravel()[0]) + numpy.float64(0), rtol=0, atol=0.193, err_msg=message)
print("The bug is gone.")
