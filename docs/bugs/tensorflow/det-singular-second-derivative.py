# Found by tensorhound in tf.linalg.det (tensorflow 2.22.1): has a wrong second derivative. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def gradient_at(x, function):
    with tf.GradientTape() as tape:
        tape.watch(x)
        return tf.convert_to_tensor(tape.gradient(function(x), x))
def weighted_sum(y, step):
    return tf.reduce_sum(tf.reshape(y, [-1]) * tf.cast((3 * step * tf.range(tf.size(y)) + 3) % 7 * 2 - 5, y.dtype))
def call(input):
    return tf.linalg.det(input)

input = tf.constant(numpy.full((2, 2), 0.0), tf.float64)
units = tf.reshape(tf.eye(tf.size(input), dtype=input.dtype), [-1, *input.shape])
want = tf.reshape([weighted_sum(gradient_at(input + 1e-06 * unit, lambda input: weighted_sum(call(input), 1)), 1) - weighted_sum(gradient_at(input - 1e-06 * unit, lambda input: weighted_sum(call(input), 1)), 1) for unit in units], input.shape) / (1e-06 + 1e-06)
got = gradient_at(input, lambda input: weighted_sum(gradient_at(input, lambda input: weighted_sum(call(input), 1)), 1))
message = "WRONG RESULT. Element [1, 0] of the result is 0, and should be -7. That is over a billion budgets of rounding, where an honest algorithm stays within 5.21e+09. The function is smooth here, and its finite differences give `want`."
print(f"got  {got.numpy().ravel()[2]}\nwant {want.numpy().ravel()[2]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=0.0007, err_msg=message)
print("The bug is gone.")
