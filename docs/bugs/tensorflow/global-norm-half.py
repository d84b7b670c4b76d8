# Found by tensorhound in tf.linalg.global_norm (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(t_list_0):
    return tf.linalg.global_norm((t_list_0,))

t_list_0 = tf.constant(numpy.full((4097, 3), -2.5), tf.float16)
want = call(tf.cast(t_list_0, tf.float64))
got = call(t_list_0)
message = "WRONG RESULT. The result is inf, and should be 277.161956. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=4.39, err_msg=message)
print("The bug is gone.")
