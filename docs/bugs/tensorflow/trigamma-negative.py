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


def call(x):
    return tf.raw_ops.Lgamma(x=x)


x = tf.constant(-91.29, tf.float32)
want = gradient_at(
    tf.cast(x, tf.float64),
    lambda x: weighted_sum(gradient_at(x, lambda x: weighted_sum(call(x), 1)), 1),
)
got = gradient_at(x, lambda x: weighted_sum(gradient_at(x, lambda x: weighted_sum(call(x), 1)), 1))
numpy.testing.assert_allclose(numpy.float64(got), numpy.float64(want), rtol=0, atol=0.177)
