import tensorflow as tf

with tf.Graph().as_default(), tf.compat.v1.Session() as session:
    reader = tf.raw_ops.WholeFileReader()
    queue = tf.raw_ops.FIFOQueue(component_types=[tf.float32])
    session.run(tf.raw_ops.ReaderReadUpTo(reader_handle=reader, queue_handle=queue, num_records=-1))
