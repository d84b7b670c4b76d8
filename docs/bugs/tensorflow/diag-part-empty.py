import tensorflow as tf

tf.linalg.diag_part(tf.zeros((2147483649, 0), tf.float32))
