# stateless_binomial never ends for a count of NaN.
from math import nan
import tensorflow as tf

tf.random.stateless_binomial([1], [1, 3], [nan], [0.35])
