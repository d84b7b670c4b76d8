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


def call(x0, x1):
    v1 = tf.linalg.einsum("abcb,defb->fe", x0, x1)
    v2 = tf.image.adjust_gamma(x1, gamma=0)
    return [v1, v2]


x0 = tf.constant([[[[1.0]]]], tf.float16)
x1 = tf.constant([[[[-6.0]]], [[[4.0]]], [[[0.0]]], [[[6.0]]], [[[0.0]]]], tf.float16)
want = with_gradients(call, x0, x1)[3]
got = with_gradients(tf.function(call, autograph=False), x0, x1)[3]
numpy.testing.assert_allclose(
    numpy.float64(got.numpy().ravel()[2]),
    numpy.float64(want.numpy().ravel()[2]),
    rtol=0,
    atol=0.0703,
)
