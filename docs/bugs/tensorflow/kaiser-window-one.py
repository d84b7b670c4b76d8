# Found by tensorhound in tf.signal.kaiser_window (tensorflow 2.22.1): differs when compiled. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(window_length):
    return tf.signal.kaiser_window(window_length)

window_length = tf.constant(numpy.array(1, tf.int32.as_numpy_dtype))
want = call(window_length)
got = tf.function(call, jit_compile=True, autograph=False)(window_length)
message = "WRONG RESULT. Element [0] of the result is nan, and should be 1. Eager mode gives `want`."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=3.05e-05, err_msg=message)
print("The bug is gone.")
