# Found by tensorhound in MatMul (onnxruntime 1.32.0): Less, Transpose, MatMul under onnxruntime, by its optimizer MatmulTransposeFusion: gives another result. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import onnxruntime
import functools
import onnx
import zlib
import numpy


def call(x0, x1, x2):
    v1 = op("Less")(x2, 1.0)
    v2 = op("Transpose")(x0)
    v3 = op("MatMul")(v2, x1)
    return [v1, v3]


def inputs():
    x0 = numpy.array([[1.0, 2.0], [-2.0, -2.0]], numpy.dtype("float32"))
    x1 = numpy.full((2,), 1.0, numpy.dtype("float32"))
    x2 = numpy.array(1.0, numpy.dtype("float32"))
    return [x0, x1, x2]


def compiled_by(call, compiler, shapes, option):
    """Records the operators of one eager run, and runs those as one model."""
    level = {"unoptimized": "DISABLE_ALL", "onnxruntime": "ENABLE_ALL"}.get(compiler)

    def run(*inputs):
        calls: Any = []
        results = with_setting(call, "calls", calls)(*inputs)
        calls += [("Identity", [y], [y.copy()], {}) for y in results]
        names = {id(x): f"x{at}" for at, x in enumerate(inputs)}
        nodes: Any = []
        constants: Any = []
        for kind, operands, outputs, attributes in calls:
            for x in operands:
                if x is not None and id(x) not in names:
                    names[id(x)] = f"c{len(constants)}"
                    constants.append(onnx.numpy_helper.from_array(x, names[id(x)]))
            names.update({id(y): f"v{len(nodes)}_{at}" for at, y in enumerate(outputs)})
            taken, given = ([names.get(id(x), "") for x in xs] for xs in (operands, outputs))
            nodes.append(onnx.helper.make_node(kind, taken, given, **attributes))
        types = [
            (
                names[id(x)],
                x.dtype,
                [n if shapes == "static" or n < 2 else f"n{n}" for n in x.shape],
            )
            for x in inputs
        ]
        last = [node.output[0] for node in nodes[-len(results) :]]
        session = session_of(nodes, types, last, constants, level or "ENABLE_" + compiler.upper())
        return session.run(None, {names[id(x)]: x for x in inputs})

    return run


def session_of(nodes, inputs, outputs, constants, level):
    """`inputs` has the dtype and the shape for each name."""
    info, kind = onnx.helper.make_tensor_value_info, onnx.helper.np_dtype_to_tensor_dtype
    taken = [info(name, kind(dtype), shape) for name, dtype, shape in inputs]
    given = [onnx.ValueInfoProto(name=name) for name in outputs]
    graph = onnx.helper.make_graph(nodes, "program", taken, given, constants)
    opsets = [onnx.helper.make_opsetid("", 21)]
    model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=10).SerializeToString()
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = getattr(onnxruntime.GraphOptimizationLevel, "ORT_" + level)
    options.intra_op_num_threads, options.log_severity_level = 1, settings()["log_level"]
    options.enable_cpu_mem_arena = len(nodes) > 1  # those of single operators are kept, and add up
    disabled = settings()["disabled"]
    return session_on(settings()["device"], model, options, disabled_optimizers=disabled)


def session_on(device, model, options, **settings):
    available = onnxruntime.get_available_providers()
    device = device.lower().removesuffix("executionprovider")
    providers = [each for each in available if each.lower() == device + "executionprovider"]
    assert providers, f"the providers are {available}"
    # A provider that cannot start, or that fails in a run, is replaced by the CPU without an error.
    exact = [{"use_tf32": "0"} if device == "cuda" else {}]
    session = onnxruntime.InferenceSession(model, options, providers, exact, **settings)
    session.disable_fallback()
    assert session.get_providers()[0] == providers[0], f"{providers[0]} did not start"
    return session


@functools.lru_cache(maxsize=1)
def settings():
    """While a program is being recorded, "calls" holds them."""
    return {"calls": None, "disabled": [], "log_level": 4, "device": "cpu"}


def with_setting(call, key, value):
    def run(*inputs):
        before, settings()[key] = settings()[key], value
        try:
            return call(*inputs)
        finally:
            settings()[key] = before

    return run


def op(kind):
    """An operator as a function of arrays. Numbers among its inputs become constants."""

    def run(*operands, **attributes):
        if kind == "Constant":
            return operands[0].copy()
        reals = [x.dtype for x in operands if is_tensor(x) and x.dtype.kind == "f"] or ["float32"]
        arrays = [
            x if x is None else numpy.asarray(x, reals[0] if type(x) is float else None)
            for x in operands
        ]
        for name, value in attributes.items():
            if isinstance(value, numpy.dtype):
                attributes[name] = onnx.helper.np_dtype_to_tensor_dtype(value)
        dtypes = tuple(x is not None and x.dtype.name for x in arrays)
        session = session_for_one(kind, dtypes, tuple(attributes.items()), settings()["device"])
        results = session.run(None, {f"x{at}": x for at, x in enumerate(arrays) if x is not None})
        if settings()["calls"] is not None:
            settings()["calls"].append((kind, arrays, results, attributes))
        return results if len(results) > 1 else results[0]

    return run


@functools.lru_cache(maxsize=1024)
def session_for_one(kind, dtypes, attributes, device):
    names = [f"x{index}" if dtype else "" for index, dtype in enumerate(dtypes)]
    count = dict(attributes).get("num_outputs", onnx.defs.get_schema(kind, 21).min_output)
    node = onnx.helper.make_node(kind, names, [f"y{at}" for at in range(count)], **dict(attributes))
    inputs = [(name, numpy.dtype(dtype), None) for name, dtype in zip(names, dtypes) if name]
    return session_of([node], inputs, node.output, [], "DISABLE_ALL")


def is_tensor(value):
    return isinstance(value, (numpy.ndarray, numpy.generic))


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
    return numpy.asarray(x)


def sampled_parts(flat):
    """All the elements, or of very many an even sample and the last ones."""
    count = flat.shape[0]
    return [flat] if count <= 2**18 else [flat[:: count // 2**16 | 1], flat[-4096:]]


def is_inexact(x):
    return is_real(x) or dtype_of(x).kind == "c"


def is_real(x):
    return "float" in dtype_of(x).name


def dtype_of(x):
    return array_of(x).dtype


want = [describe(y) for y in leaves(call(*inputs()))]
got = [describe(y) for y in leaves(compiled_by(call, "onnxruntime", "static", "")(*inputs()))]
print("got ", got)
print("want", want)
assert any(y[0] for y in want), "no result to compare"
agree = [y[1] for y in got] == [y[1] for y in want]
close = lambda a, b, most: abs(a - b) <= most or repr(a) == repr(b)
agree = agree and close(got[1][2][0], want[1][2][0], 0)
if not agree:
    sys.exit("WRONG RESULT. Element [0] of result 1 is 3, and should be -1. No rounding is involved. Eager mode gives `want`.")
print("The bug is gone.")
