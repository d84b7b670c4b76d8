# Found by tensorhound in tf.experimental.numpy.cumprod (tensorflow 2.22.1): has a wrong second derivative. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def gradient_at(x, function):
    with tf.GradientTape() as tape:
        tape.watch(x)
        return tf.convert_to_tensor(tape.gradient(function(x), x))
def weighted_sum(y, step):
    return tf.reduce_sum(tf.reshape(y, [-1]) * tf.cast((3 * step * tf.range(tf.size(y)) + 3) % 7 * 2 - 5, y.dtype))
def call(a):
    return tf.experimental.numpy.cumprod(a)

a = tf.constant([[2.0, 2.0, -1.0], [-2.0, 1.0, 0.0], [-2.0, 1.0, 0.0]], tf.float64)
units = tf.reshape(tf.eye(tf.size(a), dtype=a.dtype), [-1, *a.shape])
want = tf.reshape([weighted_sum(gradient_at(a + 1e-06 * unit, lambda a: weighted_sum(call(a), 1)), 1) - weighted_sum(gradient_at(a - 1e-06 * unit, lambda a: weighted_sum(call(a), 1)), 1) for unit in units], a.shape) / (1e-06 + 1e-06)
got = gradient_at(a, lambda a: weighted_sum(gradient_at(a, lambda a: weighted_sum(call(a), 1)), 1))
message = "WRONG RESULT. Element [1, 2] of the result is 100, and should be -684.000000035212. That is 2.3e+04 budgets of rounding, where an honest algorithm stays within 34. The function is smooth here, and its finite differences give `want`."
print(f"got  {got.numpy().ravel()[5]}\nwant {want.numpy().ravel()[5]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=1.16, err_msg=message)
print("The bug is gone.")
