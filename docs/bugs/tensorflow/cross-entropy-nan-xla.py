# Found by tensorhound in tf.raw_ops.SoftmaxCrossEntropyWithLogits (tensorflow 2.22.1): differs when compiled, given NaN or infinity. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(features, labels):
    return tf.raw_ops.SoftmaxCrossEntropyWithLogits(features=features, labels=labels)

features = tf.constant(numpy.array(float("inf"), tf.float16.as_numpy_dtype))
labels = tf.constant(numpy.resize(tf.constant(numpy.array([2.994753e-06, 6.3221564e-06, 1.368497e-06, float("inf"), 7.11461e-06, 9.549981e-07, 5.8738324e-06, 1e-08, 6.3110574e-06, float("-inf"), 3.845933e-06, 9.042817e-06, 2.7415417e-06, 4.2667207e-06, 2.236244e-06, 5.6869835e-06, float("-inf"), 7.3190186e-06, 2.9239825e-06, 6.688808e-06, 5.6043928e-06, 4.9386285e-06, 2.569258e-06, 4.6491014e-06, 1.2238647e-06, 6.736769e-06, 4.869242e-06, float("inf"), float("inf"), 8.415916e-06, 2.6407206e-06, 4.570359e-06, float("inf"), 2.1937426e-06, 4.5376787e-06, 4.5214283e-06, float("nan"), 4.2300344e-06, 2.985462e-06, 7.151311e-06, 4.9102946e-06, 5.266807e-06, 7.938097e-06, 5.042215e-06, 9.1590855e-06, 3.5374164e-06, 4.671019e-06, 2.6540397e-06, 1.1416676e-06, float("inf"), 5.2664177e-06, 9.791955e-06, float("-inf"), 7.5816474e-06, 4.6344458e-06, 4.6850637e-06, 1e-05, 6.781578e-06, float("inf"), float("nan"), 5.0479293e-06], tf.float16.as_numpy_dtype)).numpy(), (129, 1)))
want = call(features, labels)[0]
got = tf.function(call, jit_compile=True, autograph=False)(features, labels)[0]
message = "WRONG RESULT. Element [7] of result 0 is -0, and should be -nan. Eager mode gives `want`."
print(f"got  {got.numpy().ravel()[7]}\nwant {want.numpy().ravel()[7]}")
assert got.shape == want.shape, message
numpy.testing.assert_allclose(numpy.asarray(got.numpy().ravel()[7]) + numpy.float64(0), numpy.asarray(want.numpy().ravel()[7]) + numpy.float64(0), rtol=0, atol=9.54e-07, err_msg=message)
print("The bug is gone.")
