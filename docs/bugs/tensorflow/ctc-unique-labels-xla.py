# Found by tensorhound in tf.nn.ctc_unique_labels (tensorflow 2.22.1): ctc_unique_labels under xla: raises RET_CHECK failure (external/xla/xla/service/dynamic_dimension_inference.cc:2371) dynamic_size != nullptr. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy
import tensorflow as tf

def call(x0):
    v1 = tf.nn.ctc_unique_labels(x0)[0]
    return [v1]

x0 = tf.constant([[1.0]], tf.float32)
try:
    tf.function(call, jit_compile=True, autograph=False)(x0)
except Exception as error:
    if type(error).__name__ != "InternalError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
