# Found by tensorhound in tf.raw_ops.AvgPool (tensorflow 2.22.1): differs under vmap, in its shape. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def batch_with(x):
    return tf.stack([(x.numpy() / 2).astype(x.dtype.as_numpy_dtype), x])
def call(value):
    return tf.raw_ops.AvgPool(value=value, ksize=[1, 1, 1, 2], strides=[1, 1, 1, 2], padding="VALID")

value = tf.constant(numpy.full((1, 1, 1, 2), 1.0), tf.float32)
want = call(value)
got = tf.nest.map_structure(lambda y: y[1], tf.vectorized_map(lambda value: call(value), batch_with(value)))
message = "WRONG RESULT. The call alone gives `want`."
print(f"got  {got.shape}\nwant {want.shape}")
assert got.shape == want.shape, message
print("The bug is gone.")
