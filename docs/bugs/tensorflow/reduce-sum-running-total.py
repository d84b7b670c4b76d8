import tensorflow as tf

assert tf.reduce_sum(tf.ones((4096, 2), tf.float16), axis=0)[0] == 4096
