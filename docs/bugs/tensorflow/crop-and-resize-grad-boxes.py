# Found by tensorhound in tf.raw_ops.CropAndResizeGradBoxes (tensorflow 2.22.1): SIGSEGV in tensorflow::functor::CropAndResizeBackpropBoxes::operator. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy, tensorflow as tf

grads = tf.constant(numpy.full((1, 1, 1, 4), 1.0), tf.float32)
image = tf.constant(numpy.full((1, 1, 1, 4), 1.0), tf.float32)
boxes = tf.constant(numpy.full((1, 4), -3e+38), tf.float32)
box_ind = tf.constant(numpy.array([0], tf.int32.as_numpy_dtype))
try:
    tf.raw_ops.CropAndResizeGradBoxes(grads=grads, image=image, boxes=boxes, box_ind=box_ind)
except Exception as error:
    if isinstance(error, (ImportError, NameError, AttributeError, OSError, SystemError)): raise
    print("rejected:", error)
    tf.raw_ops.CropAndResizeGradBoxes(grads=tf.constant(numpy.full((4, 1, 1, 4), 1.0), tf.float32), image=tf.constant(numpy.full((2, 1, 1, 4), 1.0), tf.float32), boxes=tf.constant(numpy.full((4, 4), 1.0), tf.float32), box_ind=tf.constant(numpy.full((4,), 1), tf.int32))  # must still work
print("The bug is gone.")
