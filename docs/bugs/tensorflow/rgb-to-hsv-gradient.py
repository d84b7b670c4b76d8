# Found by tensorhound in tf.image.rgb_to_hsv (tensorflow 2.22.1): has a wrong gradient. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def gradient_at(x, function):
    with tf.GradientTape() as tape:
        tape.watch(x)
        return tf.convert_to_tensor(tape.gradient(function(x), x))
def weighted_sum(y, step):
    return tf.reduce_sum(tf.reshape(y, [-1]) * tf.cast((3 * step * tf.range(tf.size(y)) + 3) % 7 * 2 - 5, y.dtype))
def call(images):
    return tf.image.rgb_to_hsv(images)

images = tf.constant(numpy.array([[-8.0, 8.0, 0.0], [7.0, 6.0, -1.0], [-2.0, -8.0, 8.0]], tf.float64.as_numpy_dtype))
units = tf.reshape(tf.eye(tf.size(images), dtype=images.dtype), [-1, *images.shape])
want = tf.reshape([weighted_sum(call(images + 1e-06 * unit), 1) - weighted_sum(call(images - 1e-06 * unit), 1) for unit in units], images.shape) / (1e-06 + 1e-06)
got = gradient_at(images, lambda images: weighted_sum(call(images), 1))
message = "WRONG RESULT. Element [0, 0] of the result is -0.005208333333333333, and should be -0.8802083328873778. That is 1.48e+05 budgets of rounding, where an honest algorithm stays within 149. The function is smooth here, and its finite differences give `want`."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=0.000878, err_msg=message)
print("The bug is gone.")
