import numpy
import tensorflow as tf


def with_gradients(function, *inputs):
    with tf.GradientTape() as tape:
        tape.watch((reals := [x for x in inputs if x.dtype.is_floating]))
        y, *others = function(*inputs)
        loss = tf.reduce_sum(
            tf.reshape(y, [-1]) * tf.cast((3 * tf.range(tf.size(y)) + 3) % 7 * 2 - 5, y.dtype)
        )
    return [y, *others, *tape.gradient(loss, reals)]


def call(x0):
    return [tf.nn.max_pool3d(x0, [2], 1, "SAME")]


x0 = tf.constant(numpy.full((1, 1, 1, 2, 1), 1.0), tf.float32)
want = with_gradients(call, x0)[1]
got = with_gradients(tf.function(call, jit_compile=True, autograph=False), x0)[1]
numpy.testing.assert_allclose(numpy.float64(got), numpy.float64(want), rtol=0, atol=0.00122)
