# Found by tensorhound in tf.nn.conv1d (tensorflow 2.22.1): depends on the processor's features, in its shape. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import json, os, subprocess
import zlib
import numpy
import tensorflow as tf


def call(input, filters):
    return tf.nn.conv1d(input, filters, [1], "SAME")


def inputs():
    input = tf.zeros((0, 1, 2), tf.float32)
    filters = tf.constant(numpy.full((1, 2, 1), 1.0), tf.float32)
    return [input, filters]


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


def describe(value):
    """Its type, shape and numbers; a complex number counts as two."""
    if is_tensor(value):
        return describe_tensor(value)
    if isinstance(value, (bool, int, float)):
        return "Python " + type(value).__name__, [], [float(value)]
    return "", [], None


def is_tensor(value):
    return isinstance(value, tf.Tensor) and value.dtype.is_numpy_compatible


def describe_tensor(x):
    array = array_of(x)
    if array.dtype.kind in "OS" and all(isinstance(each, bytes) for each in array.flat):
        return "string", list(array.shape), [zlib.crc32(each) for each in array.flat]
    if not (is_inexact(x) or array.dtype.kind in "biu"):
        return array.dtype.name, list(array.shape), None
    flat = numpy.concatenate(sampled_parts(array.ravel()))
    if array.dtype.kind in "iu":
        return array.dtype.name, list(array.shape), flat.tolist()
    wide = flat.astype(complex if array.dtype.kind == "c" else float)
    return array.dtype.name, list(array.shape), wide.view(float).tolist()


def array_of(x):
    """NumPy's own type for one string would drop the zero bytes at its end."""
    return (
        numpy.asarray(x.numpy(), object)
        if getattr(x, "dtype", None) is tf.string
        else numpy.asarray(x)
    )


def sampled_parts(flat):
    """All the elements, or of very many an even sample and the last ones."""
    count = flat.shape[0]
    return [flat] if count <= 2**18 else [flat[:: count // 2**16 | 1], flat[-4096:]]


def is_inexact(x):
    return is_real(x) or dtype_of(x).kind == "c"


def is_real(x):
    return "float" in dtype_of(x).name


def dtype_of(x):
    return numpy.dtype(x.dtype.as_numpy_dtype)


if "--portable" in sys.argv:
    print(json.dumps([describe(y) for y in leaves(call(*inputs()))]))
    sys.exit()
again = [sys.executable, "-c", open(__file__).read(), "--portable"]
output = subprocess.check_output(again, env=dict(os.environ, PYTHONPATH=os.pathsep.join(sys.path), TF_ENABLE_ONEDNN_OPTS="0"))
want = json.loads(output.splitlines()[-1])
got = [describe(y) for y in leaves(call(*inputs()))]
print("got ", got)
print("want", want)
assert any(y[0] for y in want), "no result to compare"
agree = [y[1] for y in got] == [y[1] for y in want]
if not agree:
    sys.exit("WRONG RESULT. The portable kernels (TF_ENABLE_ONEDNN_OPTS=0) give `want`.")
print("The bug is gone.")
