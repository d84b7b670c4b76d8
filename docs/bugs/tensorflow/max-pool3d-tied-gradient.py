# Found by tensorhound in tf.nn.max_pool3d (tensorflow 2.22.1): max_pool3d under xla: gives another gradient. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def with_gradients(function, *inputs):
    with tf.GradientTape() as tape:
        tape.watch(reals := [x for x in inputs if x.dtype.is_floating])
        y, *others = function(*inputs)
        loss = tf.reduce_sum(tf.reshape(y, [-1]) * tf.cast((3 * tf.range(tf.size(y)) + 3) % 7 * 2 - 5, y.dtype))
    return [y, *others, *tape.gradient(loss, reals)]
def call(x0):
    v1 = tf.nn.max_pool3d(x0, [2], 1, "SAME")
    return [v1]

x0 = tf.constant(numpy.full((1, 1, 1, 2, 1), 1.0), tf.float32)
want = with_gradients(call, x0)[1]
got = with_gradients(tf.function(call, jit_compile=True, autograph=False), x0)[1]
message = "WRONG RESULT. Element [0, 0, 0, 1, 0] of result 1 is 7, and should be 8. That is 2.1e+05 budgets of rounding, where an honest algorithm stays within 256. That result is an input's gradient. Eager mode gives `want`."
print(f"got  {got.numpy().ravel()[1]}\nwant {want.numpy().ravel()[1]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=0.00122, err_msg=message)
print("The bug is gone.")
