# Found by tensorhound in tf.raw_ops.MaxPoolGradV2 (tensorflow 2.22.1): heap corruption (SIGABRT). Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy, tensorflow as tf

orig_input = tf.constant(numpy.array([[[[1.0]]]], tf.float32.as_numpy_dtype))
orig_output = tf.constant(numpy.array([[[[1.0]]]], tf.float32.as_numpy_dtype))
grad = tf.constant(numpy.array([[[[1.0]]]], tf.float32.as_numpy_dtype))
try:
    tf.raw_ops.MaxPoolGradV2(orig_input=orig_input, orig_output=orig_output, grad=grad, ksize=[1, 0, 1, 1], strides=[1, 1, 1, 1], padding="SAME")
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    tf.raw_ops.MaxPoolGradV2(orig_input=tf.constant(numpy.array([[[[1.0]]]], tf.float32.as_numpy_dtype)), orig_output=tf.constant(numpy.array([[[[1.0]]]], tf.float32.as_numpy_dtype)), grad=tf.constant(numpy.array([[[[1.0]]]], tf.float32.as_numpy_dtype)), ksize=[1, 1, 1, 1], strides=[1, 1, 1, 1], padding="SAME")  # must still work
print("The bug is gone.")
