# Found by tensorhound in tf.quantization.quantize_and_dequantize (tensorflow 2.22.1): SIGSEGV in tensorflow::functor::QuantizeAndDequantizePerChannelImpl::Compute. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy, tensorflow as tf
try:
    tf.quantization.quantize_and_dequantize(tf.zeros((0, 4294967296), tf.float32), 3.0, tf.constant(numpy.array([[1.0]], tf.float32.as_numpy_dtype)), axis=tf.constant(numpy.array(1.0, tf.float32.as_numpy_dtype)))
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    tf.quantization.quantize_and_dequantize(tf.constant(numpy.array(1.0, tf.float32.as_numpy_dtype)), 1, tf.constant(numpy.array(1.0, tf.float32.as_numpy_dtype)))  # must still work
print("The bug is gone.")
