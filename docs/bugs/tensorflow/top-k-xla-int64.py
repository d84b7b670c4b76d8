# Found by tensorhound in tf.nn.top_k (tensorflow 2.22.1): top_k under xla: raises Binary op xor with different element types: s32[1] and s64[1].. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy
import tensorflow as tf

def call(x0):
    v1 = tf.nn.top_k(x0, index_type=tf.int64)[0]
    return [v1]

x0 = tf.constant([1.0], tf.bfloat16)
try:
    tf.function(call, jit_compile=True, autograph=False)(x0)
except Exception as error:
    if type(error).__name__ != "InvalidArgumentError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
