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


def call(tensor):
    return tf.linalg.svd(tensor, compute_uv=False)


tensor = tf.constant(
    [
        [
            [0.9066055119037628, 0.7447473518550396, 2.0],
            [0.6533946804702282, -0.6738728266209364, -0.34780270233750343],
            [0.8319461010396481, 0.47876954078674316, 1.2888464070856571],
            [-1.643793160095811, -1.7967454567551613, 1.9572682362049818],
        ],
        [
            [1.3830558899790049, -0.27030604891479015, 0.5117628704756498],
            [-1.3590073585510254, 1.7199349589645863, 1.8970646429806948],
            [-0.6727900337427855, -0.1545496452599764, -0.41612765565514565],
            [1.0254168380051851, -0.9642205219715834, 1.3137368336319923],
        ],
        [
            [-1.0721601974219084, 1.9621818792074919, -0.910099970176816],
            [0.9905096031725407, -1.510076990351081, -1.2354402355849743],
            [1.0509140491485596, -0.019521942362189293, 0.8303963635116816],
            [1.9006432630121708, -2.0, 1.3642140366137028],
        ],
    ],
    tf.float64,
)
want = gradient_at(tensor, lambda tensor: weighted_sum(call(tensor), 1))
got = gradient_at(
    tensor,
    lambda tensor: weighted_sum(tf.function(call, jit_compile=True, autograph=False)(tensor), 1),
)
numpy.testing.assert_allclose(numpy.float64(got), numpy.float64(want), rtol=0, atol=1.56e-08)
