# Found by tensorhound in tf.raw_ops.ComplexAbs (tensorflow 2.22.1): differs when compiled, given NaN or infinity. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(x):
    return tf.raw_ops.ComplexAbs(x=x)

x = tf.constant(numpy.array([complex(float("inf"), 1.0), complex(1.0, float("nan")), complex(2.0, 1.0), complex(1.0, 2.0), complex(2.0, 2.0), complex(1.0, 2.0), complex(1.0, float("inf")), complex(0.0, 0.0), complex(2.0, 0.0)], tf.complex64.as_numpy_dtype))
want = call(x)
got = tf.function(call, jit_compile=True, autograph=False)(x)
message = "WRONG RESULT. Element [1] of the result is 1.41421354, and should be nan. Eager mode gives `want`."
print(f"got  {got.numpy().ravel()[1]}\nwant {want.numpy().ravel()[1]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=0.000208, err_msg=message)
print("The bug is gone.")
