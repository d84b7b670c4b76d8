import tensorflow as tf


def gradient(function, x):
    x = tf.Variable(x)
    with tf.GradientTape() as tape:
        y = function(x)
    return tape.gradient(y, x)


assert gradient(lambda x: tf.nn.weighted_cross_entropy_with_logits(1.0, x, 4), 0.0) == -2
