# Found by tensorhound in tf.gather_nd (tensorflow 2.22.1): has a wrong gradient: it raises InvalidArgumentError: Value for attr 'out_type' of int16 is not in the list of allowed values: int32, int64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy
import tensorflow as tf


def call(params, indices):
    return tf.gather_nd(params, indices)


def inputs():
    params = tf.constant([1.0], tf.float32)
    indices = tf.constant([0], tf.int16)
    return [params, indices]


def loss(call, variety):
    """A weighted sum of the first result; the others are often only for the backward pass."""

    def run(*inputs):
        y = leaves(call(*inputs))[0]
        assert "float" in str(getattr(y, "dtype", "")), "the result has no gradient"
        return tf.reduce_sum(y * weights_for(y, variety))

    return run


def leaves(result):
    """What a container, a dataclass or an iterator holds."""
    kind = type(result)
    if hasattr(kind, "__dataclass_fields__") or kind.__name__ == "SimpleNamespace":
        names = getattr(kind, "__dataclass_fields__", None) or getattr(result, "__dict__", ())
        items = [getattr(result, name, None) for name in names]
    elif hasattr(kind, "keys") and hasattr(kind, "items"):
        items = [item for _, item in result.items()]
    elif hasattr(kind, "__next__") or kind.__name__ == "deque":
        items = [item for _, item in zip(range(64), result)]
    elif isinstance(result, (list, tuple)):
        items = list(result)
    else:
        return [result]
    return [leaf for item in items for leaf in leaves(item)]


def weights_for(y, variety):
    """Odd whole numbers, which every dtype holds."""
    places = numpy.arange(numpy.prod(y.shape, dtype=int))
    return rebuilt(y, (variety * 3 * places + 3) % 7 * 2 - 5, y.shape)


def rebuilt(x, numbers, shape):
    return tensor_of(numpy.array(numbers, dtype_of(x)).reshape(tuple(shape)))


def tensor_of(array):
    return tf.constant(array)


def dtype_of(x):
    return numpy.dtype(x.dtype.as_numpy_dtype)


def gradient(loss):
    def run(*inputs):
        reals = [x for x in inputs if is_real(x)]
        with tf.GradientTape() as tape:
            tape.watch(reals)
            total = loss(*inputs)
        return [g if g is None else tf.convert_to_tensor(g) for g in tape.gradient(total, reals)]

    return run


def is_real(x):
    return "float" in dtype_of(x).name


try:
    leaves(gradient(loss(call, 1))(*inputs()))
except Exception as error:
    if type(error).__name__ != "InvalidArgumentError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
