# Found by tensorhound in tf.quantization.fake_quant_with_min_max_args_gradient (tensorflow 2.22.1): differs when compiled, given NaN or infinity. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(gradients, inputs):
    return tf.quantization.fake_quant_with_min_max_args_gradient(gradients, inputs)

gradients = tf.constant(numpy.array(float("nan"), tf.float32.as_numpy_dtype))
inputs = tf.constant(numpy.array(float("nan"), tf.float32.as_numpy_dtype))
want = call(gradients, inputs)
got = tf.function(call, jit_compile=True, autograph=False)(gradients, inputs)
message = "WRONG RESULT. The result is 0, and should be nan. Eager mode gives `want`."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=3.01e-36, err_msg=message)
print("The bug is gone.")
