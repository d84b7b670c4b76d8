import tensorflow as tf

tf.raw_ops.HistogramSummary(
    tag=tf.reshape(tf.constant([b"a"], tf.string), ()),
    values=tf.constant([1.0, 1.7976931348623157e308], tf.float64),
)
