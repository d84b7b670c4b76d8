# Found by tensorhound in tf.raw_ops.CropAndResize (tensorflow 2.22.1): SIGSEGV in tensorflow::functor::CropAndResize::operator. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy, tensorflow as tf
try:
    tf.raw_ops.CropAndResize(image=tf.constant(numpy.full((2, 1, 1, 1), 1.0), tf.float32), boxes=tf.constant(numpy.full((2, 4), -3.4028234663852886e+38), tf.float32), box_ind=tf.constant(numpy.full((2,), 1), tf.int32), crop_size=[1, 1])
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    tf.raw_ops.CropAndResize(image=tf.constant(numpy.array([[[[1.0]]]], tf.float32.as_numpy_dtype)), boxes=tf.constant(numpy.full((1, 4), 1.0), tf.float32), box_ind=tf.constant(numpy.array([0], tf.int32.as_numpy_dtype)), crop_size=[1, 1])  # must still work
print("The bug is gone.")
