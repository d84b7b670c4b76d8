# Found by tensorhound in tf.norm (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(tensor):
    return tf.norm(tensor)

tensor = tf.constant(numpy.full((2, 4), -100.0), tf.float16)
want = call(tf.cast(tensor, tf.float64))
got = call(tensor)
message = "WRONG RESULT. The result is inf, and should be 282.842712. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=6.72, err_msg=message)
print("The bug is gone.")
