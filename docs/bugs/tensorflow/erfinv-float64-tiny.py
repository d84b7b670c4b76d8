# Found by tensorhound in tf.raw_ops.Erfinv (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(x):
    return tf.raw_ops.Erfinv(x=x)

x = tf.constant(numpy.array(-1e-15, tf.float32.as_numpy_dtype))
want = call(tf.cast(x, tf.float64))
got = call(x)
message = "WRONG RESULT. The result is -8.86226856e-16, and should be -8.85518584e-16. That is 6.71e+03 budgets of rounding, where an honest algorithm stays within 256. The same values in float64 give `want`. Probably the formula loses digits, as by cancellation."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=2.7e-20, err_msg=message)
print("The bug is gone.")
