# Found by tensorhound in tf.experimental.numpy.around (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(a_0):
    return tf.experimental.numpy.around((a_0,), decimals=3)

a_0 = tf.constant(numpy.array(400.0, tf.float16.as_numpy_dtype))
want = call(tf.cast(a_0, tf.float64))
got = call(a_0)
message = "WRONG RESULT. Element [0] of the result is inf, and should be 400. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=11.4, err_msg=message)
print("The bug is gone.")
