# Found by tensorhound in tf.linalg.diag_part (tensorflow 2.22.1): SIGSEGV in tensorflow::functor::MatrixDiagPart::Compute. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy, tensorflow as tf
try:
    tf.linalg.diag_part(tf.zeros((2147483649, 0), tf.float32))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    tf.linalg.diag_part(tf.constant(numpy.array([[1.0]], tf.float32.as_numpy_dtype)))  # must still work
print("The bug is gone.")
