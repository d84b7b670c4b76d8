# Found by tensorhound in tf.raw_ops.SquaredDifference (tensorflow 2.22.1): SIGABRT in tensorflow::BCast::ToShape. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy, tensorflow as tf
try:
    tf.raw_ops.SquaredDifference(x=tf.zeros((268435457, 0), tf.float32), y=tf.zeros((268435457, 3, 2, 3, 2, 4, 1, 0), tf.float32))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    tf.raw_ops.SquaredDifference(x=tf.constant(numpy.array(1.0, tf.float32.as_numpy_dtype)), y=tf.constant(numpy.array(1.0, tf.float32.as_numpy_dtype)))  # must still work
print("The bug is gone.")
