# Found by tensorhound in tf.raw_ops.Lgamma (tensorflow 2.22.1): has a second derivative that differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def gradient_at(x, function):
    with tf.GradientTape() as tape:
        tape.watch(x)
        return tf.convert_to_tensor(tape.gradient(function(x), x))
def weighted_sum(y, step):
    return tf.reduce_sum(tf.reshape(y, [-1]) * tf.cast((3 * step * tf.range(tf.size(y)) + 3) % 7 * 2 - 5, y.dtype))
def call(x):
    return tf.raw_ops.Lgamma(x=x)

x = tf.constant(-91.29, tf.float32)
want = gradient_at(tf.cast(x, tf.float64), lambda x: weighted_sum(gradient_at(x, lambda x: weighted_sum(call(x), 1)), 1))
got = gradient_at(x, lambda x: weighted_sum(gradient_at(x, lambda x: weighted_sum(call(x), 1)), 1))
message = "WRONG RESULT. The result is -0.0108943246, and should be 15.7969703. That is 2.29e+04 budgets of rounding, where an honest algorithm stays within 256. The same values in float64 give `want`."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=0.177, err_msg=message)
print("The bug is gone.")
