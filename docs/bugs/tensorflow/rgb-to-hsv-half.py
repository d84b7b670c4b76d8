# Found by tensorhound in tf.image.rgb_to_hsv (tensorflow 2.22.1): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(images):
    return tf.image.rgb_to_hsv(images)

images = tf.constant(numpy.array([1e-08, 1e-05, 3.8e-06], tf.float16.as_numpy_dtype))
want = call(tf.cast(images, tf.float64))
got = call(images)
message = "WRONG RESULT. Element [0] of the result is inf, and should be 0.396825397. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=0.0221, err_msg=message)
print("The bug is gone.")
