# expint overflows where the result still fits.
import tensorflow as tf

assert tf.math.is_finite(tf.math.special.expint(93.0))
