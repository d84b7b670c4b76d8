# Found by tensorhound in tf.image.adjust_gamma (tensorflow 2.22.1): einsum, adjust_gamma under graph: gives another gradient. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def with_gradients(function, *inputs):
    with tf.GradientTape() as tape:
        tape.watch(reals := [x for x in inputs if x.dtype.is_floating])
        y, *others = function(*inputs)
        loss = tf.reduce_sum(tf.reshape(y, [-1]) * tf.cast((3 * tf.range(tf.size(y)) + 3) % 7 * 2 - 5, y.dtype))
    return [y, *others, *tape.gradient(loss, reals)]
def call(x0, x1):
    v1 = tf.linalg.einsum("abcb,defb->fe", x0, x1)
    v2 = tf.image.adjust_gamma(x1, gamma=0)
    return [v1, v2]

x0 = tf.constant([[[[1.0]]]], tf.float16)
x1 = tf.constant([[[[-6.0]]], [[[4.0]]], [[[0.0]]], [[[6.0]]], [[[0.0]]]], tf.float16)
want = with_gradients(call, x0, x1)[3]
got = with_gradients(tf.function(call, autograph=False), x0, x1)[3]
message = "WRONG RESULT. Element [2, 0, 0, 0] of result 3 is -nan, and should be 1. That result is an input's gradient. Eager mode gives `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.numpy().ravel()[2]}\nwant {want.numpy().ravel()[2]}")
assert got.shape == want.shape, message
numpy.testing.assert_allclose(numpy.asarray(got.numpy().ravel()[2]) + numpy.float64(0), numpy.asarray(want.numpy().ravel()[2]) + numpy.float64(0), rtol=0, atol=0.0703, err_msg=message)
print("The bug is gone.")
