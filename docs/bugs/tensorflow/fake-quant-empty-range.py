# Found by tensorhound in tf.quantization.fake_quant_with_min_max_vars (tensorflow 2.22.1): differs when compiled. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(inputs, min, max):
    return tf.quantization.fake_quant_with_min_max_vars(inputs, min, max)

inputs = tf.constant(numpy.array(1.0, tf.float32.as_numpy_dtype))
min = tf.constant(numpy.array(0.0, tf.float32.as_numpy_dtype))
max = tf.constant(numpy.array(0.0, tf.float32.as_numpy_dtype))
want = call(inputs, min, max)
got = tf.function(call, jit_compile=True, autograph=False)(inputs, min, max)
message = "WRONG RESULT. The result is -nan, and should be 0. Eager mode gives `want`."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=3.01e-36, err_msg=message)
print("The bug is gone.")
