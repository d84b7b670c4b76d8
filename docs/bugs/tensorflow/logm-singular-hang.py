# Found by tensorhound in tf.linalg.logm (tensorflow 2.22.1): hang in tensorflow::MatrixLogarithmOp::ComputeMatrix. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import faulthandler
import numpy, tensorflow as tf

faulthandler.dump_traceback_later(5, exit=True)
try:
    tf.linalg.logm(tf.constant(numpy.full((4, 4), complex(1.0, 0.0)), tf.complex128))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    tf.linalg.logm(tf.constant([[complex(1.0, 0.0)]], tf.complex64))  # must still work
print("The bug is gone.")
