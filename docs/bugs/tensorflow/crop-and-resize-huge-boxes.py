import numpy
import tensorflow as tf

tf.raw_ops.CropAndResize(
    image=tf.constant(numpy.full((2, 1, 1, 1), 1.0), tf.float32),
    boxes=tf.constant(numpy.full((2, 4), -3.4028234663852886e38), tf.float32),
    box_ind=tf.constant(numpy.full((2,), 1), tf.int32),
    crop_size=[1, 1],
)
