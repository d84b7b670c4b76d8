# MatrixDiagPart loops over a huge batch of empty matrices.
import tensorflow as tf

tf.raw_ops.MatrixDiagPart(input=tf.zeros((2**36, 0, 33)))
