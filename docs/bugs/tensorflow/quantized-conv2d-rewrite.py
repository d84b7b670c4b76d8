# Found by tensorhound in tf.raw_ops.QuantizedConv2D (tensorflow 2.22.1): SIGABRT in tensorflow::MklLayoutRewritePass::CopyAttrsQuantizedConv2D. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy, tensorflow as tf

input = tf.bitcast(tf.constant(numpy.array(0, tf.uint8.as_numpy_dtype)), tf.quint8)
filter = tf.bitcast(tf.zeros((0, 1), tf.int8), tf.qint8)
min_input = tf.constant(numpy.array(-1.0, tf.float32.as_numpy_dtype))
max_input = tf.constant(numpy.array(0.125, tf.float32.as_numpy_dtype))
min_filter = tf.constant(numpy.array([0.0], tf.float32.as_numpy_dtype))
max_filter = tf.constant(numpy.array([[0.125]], tf.float32.as_numpy_dtype))
try:
    tf.raw_ops.QuantizedConv2D(input=input, filter=filter, min_input=min_input, max_input=max_input, min_filter=min_filter, max_filter=max_filter, strides=[-9223372036854775808, 1, 1, 1], padding="VALID", dilations=[])
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    sys.exit(125)  # it may be refusing every call
print("The bug is gone.")
