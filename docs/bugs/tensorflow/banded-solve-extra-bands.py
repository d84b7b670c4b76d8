# Found by tensorhound in tf.linalg.banded_triangular_solve (tensorflow 2.22.1): has a wrong gradient: it raises InvalidArgumentError: lower_diag_index is out of bound: -1. It must be between -1 and 1. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy
import tensorflow as tf

def gradient_at(x, function):
    with tf.GradientTape() as tape:
        tape.watch(x)
        return tf.convert_to_tensor(tape.gradient(function(x), x))
def weighted_sum(y, step):
    return tf.reduce_sum(tf.reshape(y, [-1]) * tf.cast((3 * step * tf.range(tf.size(y)) + 3) % 7 * 2 - 5, y.dtype))
def call(bands, rhs):
    return tf.linalg.banded_triangular_solve(bands, rhs)

bands = tf.constant(numpy.full((2, 1), 1.0), tf.float64)
rhs = tf.constant([[1.0]], tf.float64)
try:
    gradient_at(bands, lambda bands: weighted_sum(call(bands, rhs), 1))
except Exception as error:
    if type(error).__name__ != "InvalidArgumentError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
