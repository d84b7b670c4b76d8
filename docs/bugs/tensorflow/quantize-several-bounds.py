# Found by tensorhound in tf.quantization.quantize (tensorflow 2.22.1): SIGABRT in tensorflow::MklQuantizeV2Op::Compute. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy, tensorflow as tf

input = tf.constant(numpy.array(1.0, tf.float32.as_numpy_dtype))
min_range = tf.constant(numpy.array(1.0, tf.float32.as_numpy_dtype))
max_range = tf.constant(numpy.full((2,), 1.0), tf.float32)
try:
    tf.quantization.quantize(input, min_range, max_range, tf.quint8, mode="SCALED", round_mode="HALF_TO_EVEN")
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    tf.quantization.quantize(tf.constant(numpy.array(1.0, tf.float32.as_numpy_dtype)), tf.constant(numpy.array(1.0, tf.float32.as_numpy_dtype)), tf.constant(numpy.array(1.0, tf.float32.as_numpy_dtype)), tf.quint8)  # must still work
print("The bug is gone.")
