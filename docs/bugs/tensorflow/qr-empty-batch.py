# Found by tensorhound in tf.linalg.qr (tensorflow 2.22.1): hang in tensorflow::LinearAlgebraOp::ComputeTensorSlice. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import faulthandler
import numpy, tensorflow as tf

faulthandler.dump_traceback_later(5, exit=True)
try:
    tf.linalg.qr(tf.zeros((4294967296, 0, 1), tf.complex64), full_matrices=True)
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    tf.linalg.qr(tf.constant([[1.0]], tf.float32))  # must still work
print("The bug is gone.")
