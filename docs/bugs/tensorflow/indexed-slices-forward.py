# Found by tensorhound in tf.raw_ops.Gather (tensorflow 2.22.1): has a wrong gradient in forward mode: it raises AttributeError: 'IndexedSlices' object has no attribute '_id'. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import numpy
import tensorflow as tf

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
def forward_gradient(loss):
    def slope(inputs, x, unit):
        with tf.autodiff.ForwardAccumulator(x, unit) as accumulator:
            total = loss(*inputs)
        tangent = accumulator.jvp(total)
        assert tangent is not None, "the result has no gradient"
        return float(tangent)

    def slopes(inputs, x):
        return rebuilt(x, [slope(inputs, x, unit) for unit in units_of(x)], x.shape)

    return lambda *inputs: [slopes(inputs, x) for x in inputs if is_real(x)]
def is_real(x):
    return "float" in dtype_of(x).name
def units_of(x):
    return [rebuilt(x, row, x.shape) for row in numpy.eye(len(elements(x)))]
def elements(x):
    return array_of(x).ravel().tolist()
def array_of(x):
    """NumPy's own type for one string would drop the zero bytes at its end."""
    return (
        numpy.asarray(x.numpy(), object)
        if getattr(x, "dtype", None) is tf.string
        else numpy.asarray(x)
    )
def call(params):
    return tf.raw_ops.Gather(params=params, indices=1)

params = tf.constant(numpy.full((2,), 1.0), tf.float64)
try:
    forward_gradient(loss(call, 1))(params)
except Exception as error:
    if type(error).__name__ != "AttributeError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
