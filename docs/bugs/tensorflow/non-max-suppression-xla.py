# Found by tensorhound in tf.image.non_max_suppression (tensorflow 2.22.1): non_max_suppression under xla: raises limit index (5) must be less than or equal to dimension size (4) in slice operation; argument shape: f32[4]; starts: {0}; limits: {5}; strides: {1}.. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy
import tensorflow as tf

def call(x0, x1):
    v1 = tf.image.non_max_suppression(x0, x1, 5)
    return [v1]

x0 = tf.constant(numpy.full((4, 4), 1.0), tf.float32)
x1 = tf.constant(numpy.full((4,), 1.0), tf.float32)
try:
    tf.function(call, jit_compile=True, autograph=False)(x0, x1)
except Exception as error:
    if type(error).__name__ != "InvalidArgumentError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
