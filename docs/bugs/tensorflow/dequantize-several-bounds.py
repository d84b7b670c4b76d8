# Found by tensorhound in tf.quantization.dequantize (tensorflow 2.22.1): SIGABRT in tensorflow::MklDequantizeOp::Compute. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy, tensorflow as tf
try:
    tf.quantization.dequantize(tf.bitcast(tf.constant(numpy.array(1, tf.int8.as_numpy_dtype)), tf.qint8), tf.constant(numpy.array(1.0, tf.float32.as_numpy_dtype)), tf.constant(numpy.full((2,), 1.0), tf.float32), mode="SCALED")
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    tf.quantization.dequantize(tf.bitcast(tf.constant(numpy.array(1, tf.int8.as_numpy_dtype)), tf.qint8), tf.constant(numpy.array(1.0, tf.float32.as_numpy_dtype)), tf.constant(numpy.array(1.0, tf.float32.as_numpy_dtype)))  # must still work
print("The bug is gone.")
