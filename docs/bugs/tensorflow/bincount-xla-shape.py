# Found by tensorhound in tf.raw_ops.Bincount (tensorflow 2.22.1): differs when compiled, in its shape. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(arr, size, weights):
    return tf.raw_ops.Bincount(arr=arr, size=size, weights=weights)

arr = tf.constant([[1]], tf.int32)
size = tf.constant(1, tf.int32)
weights = tf.constant([[1.0]], tf.float32)
want = call(arr, size, weights)
got = tf.function(call, jit_compile=True, autograph=False)(arr, size, weights)
message = "WRONG RESULT. Eager mode gives `want`."
print(f"got  {got.shape}\nwant {want.shape}")
assert got.shape == want.shape, message
print("The bug is gone.")
