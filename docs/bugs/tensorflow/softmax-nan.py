# Found by tensorhound in tf.nn.softmax (tensorflow 2.22.1): differs from float64, given NaN or infinity. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(logits):
    return tf.nn.softmax(logits)

logits = tf.constant(numpy.array([float("nan"), 0.0], tf.float32.as_numpy_dtype))
want = call(tf.cast(logits, tf.float64))
got = call(logits)
message = "WRONG RESULT. Element [1] of the result is 0, and should be nan. The same values in float64 give `want`."
print(f"got  {got.numpy().ravel()[1]}\nwant {want.numpy().ravel()[1]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=3.01e-36, err_msg=message)
print("The bug is gone.")
