# Found by tensorhound in tf.raw_ops.HistogramSummary (tensorflow 2.22.1): heap corruption (SIGABRT). Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy, tensorflow as tf
try:
    tf.raw_ops.HistogramSummary(tag=tf.reshape(tf.constant([b"a"], tf.string), ()), values=tf.constant([1.0, 1.7976931348623157e+308], tf.float64))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    tf.raw_ops.HistogramSummary(tag=tf.reshape(tf.constant([b"1"], tf.string), ()), values=tf.constant(1.0, tf.float32))  # must still work
print("The bug is gone.")
