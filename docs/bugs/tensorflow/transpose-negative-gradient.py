# Found by tensorhound in tf.transpose (tensorflow 2.22.1): has a wrong gradient: it raises InvalidArgumentError: -2 is not between 0 and 6. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy
import tensorflow as tf

def gradient_at(x, function):
    with tf.GradientTape() as tape:
        tape.watch(x)
        return tf.convert_to_tensor(tape.gradient(function(x), x))
def weighted_sum(y, step):
    return tf.reduce_sum(tf.reshape(y, [-1]) * tf.cast((3 * step * tf.range(tf.size(y)) + 3) % 7 * 2 - 5, y.dtype))
def call(a):
    return tf.transpose(a, perm=[-2, -1, 2, 1, 0, -3])

a = tf.constant([[[[[[1.0]]]]]], tf.float64)
try:
    gradient_at(a, lambda a: weighted_sum(call(a), 1))
except Exception as error:
    if type(error).__name__ != "InvalidArgumentError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
