# Found by tensorhound in tf.linalg.inv (tensorflow 2.22.1): differs when compiled. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(input):
    return tf.linalg.inv(input)

input = tf.constant(numpy.array([[[-7.3720344e-37, -2.2116102e-36, 8.109238e-36], [3.686017e-36, -1.1058051e-35, -5.160424e-36], [7.3720344e-37, 2.2116102e-36, 5.160424e-36]], [[9.5836446e-36, -9.5836446e-36, -1.2532459e-35], [-6.634831e-36, 1.1058051e-35, 6.634831e-36], [-3.686017e-36, -8.109238e-36, 1.2532459e-35]]], tf.float32.as_numpy_dtype))
want = call(input)
got = tf.function(call, jit_compile=True, autograph=False)(input)
message = "WRONG RESULT. Element [0, 0, 0] of the result is -1.35647773e+36, and should be -2.11007652e+35. That is 7.15e+06 budgets of rounding, where an honest algorithm stays within 256. Eager mode gives `want`. Probably the formula loses digits, as by cancellation."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=4.14e+33, err_msg=message)
print("The bug is gone.")
