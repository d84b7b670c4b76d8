# Found by tensorhound in tf.linalg.banded_triangular_solve (tensorflow 2.22.1): has a wrong gradient. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def gradient_at(x, function):
    with tf.GradientTape() as tape:
        tape.watch(x)
        return tf.convert_to_tensor(tape.gradient(function(x), x))
def weighted_sum(y, step):
    return tf.reduce_sum(tf.reshape(y, [-1]) * tf.cast((3 * step * tf.range(tf.size(y)) + 3) % 7 * 2 - 5, y.dtype))
def call(bands, rhs):
    return tf.linalg.banded_triangular_solve(bands, rhs, lower=None)

bands = tf.constant(numpy.full((2, 2), 1.0), tf.float64)
rhs = tf.constant(numpy.full((2, 1), 1.0), tf.float64)
units = tf.reshape(tf.eye(tf.size(bands), dtype=bands.dtype), [-1, *bands.shape])
want = tf.reshape([weighted_sum(call(bands + 1e-06 * unit, rhs), 1) - weighted_sum(call(bands - 1e-06 * unit, rhs), 1) for unit in units], bands.shape) / (1e-06 + 1e-06)
got = gradient_at(bands, lambda bands: weighted_sum(call(bands, rhs), 1))
message = "WRONG RESULT. Element [1, 1] of result 0 is -0, and should be -6.9999999997572. That is 1.53e+04 budgets of rounding, where an honest algorithm stays within 33.5. The function is smooth here, and its finite differences give `want`."
print(f"got  {got.numpy().ravel()[3]}\nwant {want.numpy().ravel()[3]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=0.0153, err_msg=message)
print("The bug is gone.")
