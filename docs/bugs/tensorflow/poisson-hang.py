# Poisson sampling never ends for the largest rate.
import tensorflow as tf

tf.random.stateless_poisson([], [1, 6], tf.float32.max)
