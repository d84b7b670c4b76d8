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


def call(a):
    return tf.experimental.numpy.cumprod(a)


a = tf.constant([[2.0, 2.0, -1.0], [-2.0, 1.0, 0.0], [-2.0, 1.0, 0.0]], tf.float64)
units = tf.reshape(tf.eye(tf.size(a), dtype=a.dtype), [-1, *a.shape])
want = tf.reshape(
    [
        weighted_sum(gradient_at(a + 1e-06 * unit, lambda a: weighted_sum(call(a), 1)), 1)
        - weighted_sum(gradient_at(a - 1e-06 * unit, lambda a: weighted_sum(call(a), 1)), 1)
        for unit in units
    ],
    a.shape,
) / (1e-06 + 1e-06)
got = gradient_at(a, lambda a: weighted_sum(gradient_at(a, lambda a: weighted_sum(call(a), 1)), 1))
numpy.testing.assert_allclose(numpy.float64(got), numpy.float64(want), rtol=0, atol=1.16)
