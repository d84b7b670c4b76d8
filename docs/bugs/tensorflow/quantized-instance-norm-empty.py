# Found by tensorhound in tf.raw_ops.QuantizedInstanceNorm (tensorflow 2.22.1): SIGFPE in __udivti3. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy, tensorflow as tf
try:
    tf.raw_ops.QuantizedInstanceNorm(x=tf.bitcast(tf.zeros((1, 1, 1, 0), tf.uint8), tf.quint8), x_min=tf.constant(0.125, tf.float32), x_max=tf.constant(1.4064907, tf.float32))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    tf.raw_ops.QuantizedInstanceNorm(x=tf.bitcast(tf.constant([[[[0]]]], tf.uint8), tf.quint8), x_min=tf.constant(-100.0, tf.float32), x_max=tf.constant(0.125, tf.float32))  # must still work
print("The bug is gone.")
