# Found by tensorhound in tf.raw_ops.Sigmoid (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(x):
    return tf.raw_ops.Sigmoid(x=x)

x = tf.constant(numpy.array([[[complex(62.0, 47.0), complex(17.0, 94.0), complex(100.0, -70.0), complex(-38.0, -22.0)], [complex(-3.0, 49.0), complex(84.0, 89.0), complex(100.0, 34.0), complex(52.0, 35.0)]], [[complex(-48.0, 76.0), complex(-69.0, -35.0), complex(54.0, -65.0), complex(-40.0, -30.0)], [complex(-9.0, -64.0), complex(18.0, -45.0), complex(2.0, -33.0), complex(85.0, -34.0)]], [[complex(91.0, -67.0), complex(-81.0, -49.0), complex(-16.0, 3.0), complex(-100.0, -59.0)], [complex(61.0, 100.0), complex(0.0, 96.0), complex(68.0, 9.0), complex(-16.0, 60.0)]], [[complex(31.0, -14.0), complex(29.0, -100.0), complex(-72.0, 83.0), complex(66.0, 31.0)], [complex(89.0, 86.0), complex(31.0, 79.0), complex(-16.0, 86.0), complex(76.0, 27.0)]]], tf.complex64.as_numpy_dtype))
want = call(tf.cast(x, tf.complex128))
got = call(x)
message = "WRONG RESULT. The real part of element [3, 1, 0] of the result is -nan, and should be 1. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.numpy().ravel()[28].real}\nwant {want.numpy().ravel()[28].real}")
assert got.shape == want.shape, message
numpy.testing.assert_allclose(numpy.asarray(got.numpy().ravel()[28].real) + numpy.float64(0), numpy.asarray(want.numpy().ravel()[28].real) + numpy.float64(0), rtol=0, atol=3.05e-05, err_msg=message)
print("The bug is gone.")
