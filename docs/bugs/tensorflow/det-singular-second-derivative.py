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


def call(input):
    return tf.linalg.det(input)


input = tf.constant(numpy.full((2, 2), 0.0), tf.float64)
units = tf.reshape(tf.eye(tf.size(input), dtype=input.dtype), [-1, *input.shape])
want = tf.reshape(
    [
        weighted_sum(
            gradient_at(input + 1e-06 * unit, lambda input: weighted_sum(call(input), 1)), 1
        )
        - weighted_sum(
            gradient_at(input - 1e-06 * unit, lambda input: weighted_sum(call(input), 1)), 1
        )
        for unit in units
    ],
    input.shape,
) / (1e-06 + 1e-06)
got = gradient_at(
    input,
    lambda input: weighted_sum(gradient_at(input, lambda input: weighted_sum(call(input), 1)), 1),
)
numpy.testing.assert_allclose(numpy.float64(got), numpy.float64(want), rtol=0, atol=0.0007)
