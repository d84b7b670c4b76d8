# Found by tensorhound in tf.experimental.numpy.isclose (tensorflow 2.22.1): differs from numpy.isclose, given NaN or infinity. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(a, b):
    return tf.experimental.numpy.isclose(a, b)

a = tf.constant(1.0, tf.float32)
b = tf.constant(float("inf"), tf.float32)
want = tf.constant(False, tf.bool)
got = call(a, b)
message = "WRONG RESULT. The result is 1, and should be 0. No rounding is involved. numpy.isclose gives `want`. It agrees on ordinary values, and no other reference sides with `got`."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=0, err_msg=message)
print("The bug is gone.")
