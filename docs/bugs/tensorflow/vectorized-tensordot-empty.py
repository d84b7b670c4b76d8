# Found by tensorhound in tf.image.rgb_to_yiq (tensorflow 2.22.1): differs under vmap, in its shape. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def batch_with(x):
    return tf.stack([(x.numpy() / 2).astype(x.dtype.as_numpy_dtype), x])
def call(images):
    return tf.image.rgb_to_yiq(images)

images = tf.zeros((0, 3), tf.float32)
want = call(images)
got = tf.nest.map_structure(lambda y: y[1], tf.vectorized_map(lambda xs: call(*xs), [batch_with(images)]))
message = "WRONG RESULT. The call alone gives `want`."
print(f"got  {got.shape}\nwant {want.shape}")
assert got.shape == want.shape, message
print("The bug is gone.")
