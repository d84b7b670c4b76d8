# dequantize with an axis beyond 32 bits crashes.
import tensorflow as tf

tf.quantization.dequantize(tf.bitcast(1, tf.qint32), 1.0, [[1.0]], axis=2**62)
