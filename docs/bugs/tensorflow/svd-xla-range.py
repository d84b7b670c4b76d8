# Found by tensorhound in tf.linalg.matrix_rank (tensorflow 2.22.1): differs when compiled. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import tensorflow as tf

def call(a):
    return tf.linalg.matrix_rank(a)

a = tf.constant(numpy.array([[-5.366123e+21, 3.547098e+21], [1.3642685e+21, -5.18422e+21], [-5.002318e+21, 4.0928055e+21], [-2.7285371e+20, -6.2756355e+21], [-1.182366e+21, -2.0918784e+21], [6.2756355e+21, 4.274708e+21], [-2.8194884e+21, -3.0013908e+21], [4.5475618e+20, 8.185611e+20], [-3.183293e+21, -4.274708e+21], [5.5480255e+21, 2.8194884e+21], [-2.4556834e+21, 2.0918784e+21], [-1.7280735e+21, 3.183293e+21], [-4.638513e+21, 1.546171e+21], [2.4556834e+21, 3.7290008e+21], [4.4566105e+21, -8.185611e+20], [-2.6375858e+21, -1.9099759e+21], [-5.5480255e+21, -2.2737809e+21], [1.0004636e+21, 6.366587e+20], [-4.4566105e+21, 5.366123e+21], [1.7280735e+21, 4.8204155e+21], [2.2737809e+21, -3.910903e+21], [-9.095123e+19, 2.6375858e+21], [4.638513e+21, -1.546171e+21], [3.3651958e+21, -3.547098e+21], [6.093733e+21, 5.91183e+21], [3.0013908e+21, 9.095123e+19], [5.18422e+21, 5.002318e+21], [-5.91183e+21, -1.0004636e+21], [5.729928e+21, -6.366587e+20], [3.910903e+21, 2.7285371e+20], [-6.093733e+21, -4.8204155e+21], [-3.3651958e+21, -4.5475618e+20], [-3.7290008e+21, -5.729928e+21], [-4.0928055e+21, -1.3642685e+21], [1.9099759e+21, 1.182366e+21]], tf.float32.as_numpy_dtype))
want = call(a)
got = tf.function(call, jit_compile=True, autograph=False)(a)
message = "WRONG RESULT. The result is 0, and should be 2. No rounding is involved. Eager mode gives `want`."
print(f"got  {got.numpy().ravel()[0]}\nwant {want.numpy().ravel()[0]}")
numpy.testing.assert_allclose(numpy.asarray(got) + numpy.float64(0), numpy.asarray(want) + numpy.float64(0), rtol=0, atol=0, err_msg=message)
print("The bug is gone.")
