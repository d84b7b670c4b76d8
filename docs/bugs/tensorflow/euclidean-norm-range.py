# Found by tensorhound in tf.math.reduce_euclidean_norm (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(input_tensor):
    return tf.math.reduce_euclidean_norm(input_tensor)

input_tensor = tf.constant(numpy.array([2.7e-19, 3.8e-19, 1.6e-19, -2.7e-19, -5.4e-20, -1.6e-19, 5.4e-20, -3.8e-19], tf.float32.as_numpy_dtype))
want = call(tf.cast(input_tensor, tf.float64))
got = call(input_tensor)
message = "WRONG RESULT. The result is 6.96993499e-19, and should be 7.01164742e-19. That is 3.03e+04 budgets of rounding, where an honest algorithm stays within 256. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=3.53e-23, err_msg=message)
print("The bug is gone.")
