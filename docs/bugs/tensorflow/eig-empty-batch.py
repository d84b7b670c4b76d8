# Found by tensorhound in tf.linalg.eigvals (tensorflow 2.22.1): hang in tensorflow::EigOp::ComputeMatrix. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import faulthandler
import numpy, tensorflow as tf

faulthandler.dump_traceback_later(5, exit=True)
try:
    tf.linalg.eigvals(tf.zeros((4294967296, 4, 0, 0), tf.float64))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    tf.linalg.eigvals(tf.constant(numpy.array([[1.0]], tf.float32.as_numpy_dtype)))  # must still work
print("The bug is gone.")
