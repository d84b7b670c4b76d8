# Found by tensorhound in Shape (onnxruntime 1.32.0): Tan, Cast, Shape under basic, by its optimizer Level1_RuleBasedTransformer: raises [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Invalid model. Node input 'v0_0' is not a graph input, initializer, or ou.... Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import onnxruntime
import functools
import onnx
import numpy


def call(x0):
    v1 = op("Tan")(x0)
    v2 = op("Cast")(v1, to=numpy.dtype("int32"))
    v3 = op("Shape")(v2)
    return [v1, v3]


def inputs():
    x0 = numpy.array(1.0, numpy.dtype("float32"))
    return [x0]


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


try:
    leaves(compiled_by(call, "basic", "static", "")(*inputs()))
    error = None
except Exception as raised:
    error = raised
print("got ", repr(error)[:2000] if error else "a result")
print("want", "a result")
if error is not None and type(error).__name__ != "InvalidArgument":
    raise error
if error is not None:
    sys.exit("ONLY ONE SIDE RAISED")
print("The bug is gone.")
