import numpy
import tensorflow as tf


def gradient_at(x, function):
    with tf.GradientTape() as tape:
        tape.watch(x)
        return tf.convert_to_tensor(tape.gradient(function(x), x))


def weighted_sum(y, step):
    return tf.reduce_sum(
        tf.reshape(y, [-1]) * tf.cast((3 * step * tf.range(tf.size(y)) + 3) % 7 * 2 - 5, y.dtype)
    )


def call(images):
    return tf.image.rgb_to_hsv(images)


images = tf.constant([[-8.0, 8.0, 0.0], [7.0, 6.0, -1.0], [-2.0, -8.0, 8.0]], tf.float64)
units = tf.reshape(tf.eye(tf.size(images), dtype=images.dtype), [-1, *images.shape])
want = tf.reshape(
    [
        weighted_sum(call(images + 1e-06 * unit), 1) - weighted_sum(call(images - 1e-06 * unit), 1)
        for unit in units
    ],
    images.shape,
) / (1e-06 + 1e-06)
got = gradient_at(images, lambda images: weighted_sum(call(images), 1))
numpy.testing.assert_allclose(numpy.float64(got), numpy.float64(want), rtol=0, atol=0.000878)
