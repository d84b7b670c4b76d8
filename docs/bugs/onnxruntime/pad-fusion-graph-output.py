# Found by tensorhound in unet (onnxruntime 1.32.0): a model of 12 nodes (Abs, Add, Conv2d, Mul, Pad, Relu, Shift, Sub), in all mode on cpu: raises InvalidArgument: [ONNXRuntimeError] : 2 : INVALID_ARGUMENT : Invalid model. Node input 'v9_0' is not a gr.... Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import os; os.environ['ORT_DISABLE_TELEMETRY'] = '1'; import onnxruntime
import functools
import onnx
import ctypes
import time
import sys
import gc
import numpy


def call(*p):
    v3 = op('Add', p[3], p[4])
    v4 = op('Abs', v3)
    v5 = op('Abs', p[3])
    v6 = op('Abs', p[4])
    v7 = op('Add', v5, v6)
    v8 = op('Sub', v4, v7)
    v9 = op('Add', v8, -1e-05)
    v10 = op('Relu', v9)
    v11 = op('Mul', v10, p[5])
    v12 = op('Add', p[2], v11)
    v14 = op('Pad', v12, [0, 0, 0, 0] * 2, mode='constant')
    v15 = op('Conv', v14, p[0], p[1], strides=[1] * 2, pads=[0] * 4, dilations=[1] * 2, group=1)
    return [v12, v15], []


def inputs():
    return [  # shape, least, greatest, seed, role, whether its gradient is compared
        ([2, 4, 1, 1], -1.225, 1.225, 45, "Weight", True),
        ([2], -0.1, 0.1, 46, "Weight", True),
        ([2, 4, 32, 32], -2, 2, 101, "Input", True),
        ([2, 4, 32, 32], -2, 2, 102, "Input", True),
        ([2, 4, 32, 32], -2, 2, 103, "Input", True),
        ([2, 4, 32, 32], -2, 2, 105, "Input", True),
    ]


def trained(call, mode, device, steps):
    return lambda *recipes: train(call, recipes, mode, device, steps)


def train(model, recipes, mode, device, steps):
    """Seconds and bytes by step, peak bytes, outputs, losses, first and last gradients, probes."""
    values, before = values_for(recipes), status_bytes("VmRSS")
    run = runner(model, values, [recipe[4] for recipe in recipes], mode, device)
    seconds, memory, losses = numpy.zeros(steps), numpy.zeros(steps), numpy.zeros(steps, "float32")
    for step in range(steps):
        start, modules = time.perf_counter(), len(sys.modules)
        outputs, probes, losses[step], gradients = run(values)
        seconds[step] = time.perf_counter() - start
        if len(sys.modules) > modules:  # what an operator imports on first use is no peak of it
            before = status_bytes("VmRSS")
        for index, gradient in gradients.items():
            values[index] = numpy.asarray(values[index] - 1e-3 * gradient.clip(-1, 1))
        shown = [gradients.get(i, 0 * values[i]) for i, each in enumerate(recipes) if each[5]]
        last = sampled(shown, 20000)
        if step == 0:
            first = [sampled(outputs, 20000), last, [sampled([y], 4000) for y in probes]]
        if steps > 3:
            gc.collect()
        memory[step] = bytes_in_use() + device_bytes(device)[0]
    peak = numpy.array([status_bytes("VmHWM") - before + device_bytes(device)[1]], float)
    return [seconds, memory, peak, first[0], losses, first[1], last, *first[2]]


def runner(model, values, kinds, mode, device):
    growing_model.cache_clear()
    is_huge = sum(value.nbytes for value in values) > 2**30  # a graph holds at most 2 GB
    inputs = {f"x{i}": values[i] for i, kind in enumerate(kinds) if kind == "Input" or is_huge}
    leaves = [f"x{i}" if f"x{i}" in inputs else name_of(x) for i, x in enumerate(values)]
    outputs, probes = model(*leaves)
    whole = model_of(inputs, outputs + probes).SerializeToString()
    session = session_on(device, whole, options_at(mode))

    def run(values):
        results = session.run(None, inputs)
        return results[: len(outputs)], results[len(outputs) :], 0, {}

    return run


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
def growing_model():
    opsets = [onnx.helper.make_opsetid("", 21)]
    return onnx.helper.make_model(onnx.GraphProto(name="m"), opset_imports=opsets, ir_version=10)


def options_at(level):
    options = onnxruntime.SessionOptions()
    name = "ORT_DISABLE_ALL" if level == "unoptimized" else "ORT_ENABLE_" + level.upper()
    options.graph_optimization_level = getattr(onnxruntime.GraphOptimizationLevel, name)
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return options


def name_of(value):
    if value is None or isinstance(value, str):
        return value or ""
    array, constants = numpy.asarray(value), growing_model().graph.initializer
    array = array.astype("float32") if array.dtype == float and array is not value else array
    constants.append(onnx.numpy_helper.from_array(array, f"c{len(constants)}"))
    return str(constants[-1].name)


def model_of(inputs, outputs):
    info, graph = onnx.helper.make_tensor_value_info, growing_model().graph
    graph.input.extend(info(name, 1, value.shape) for name, value in inputs.items())
    graph.output.extend([info(op("Identity", name), 1, None) for name in outputs])
    return growing_model()


def op(kind, *inputs, results = 1, opset = None, **attributes):
    """An attribute that is a tuple is a tensor or a graph, with the values that it reads."""
    model, domain = growing_model(), opset[0] if opset else ""
    if opset:
        known = next((each for each in model.opset_import if each.domain == domain), None)
        (known or model.opset_import.add()).MergeFrom(onnx.helper.make_opsetid(*opset))
    attributes = {k: nested(*v) if isinstance(v, tuple) else v for k, v in attributes.items()}
    names = [f"v{len(model.graph.node)}_{index}" for index in range(results)]
    node = onnx.helper.make_node(kind, map(name_of, inputs), names, domain=domain, **attributes)
    model.graph.node.append(node)
    return names[0] if results == 1 else names


def nested(kind, data, *captured):
    scope = op("Identity", 0)[1:].rjust(12, "_")
    for index, name in enumerate(map(name_of, captured)):
        node = onnx.helper.make_node("Identity", [name], [f"{scope}{index}"])
        growing_model().graph.node.append(node)
    return getattr(onnx, kind).FromString(data.replace(b"<this scope>", scope.encode()))


def values_for(recipes):
    values = []
    for shape, low, high, seed, kind, _, *nudge in recipes:
        random = numpy.random.default_rng(seed)
        value = random.uniform(low, high, shape)
        if nudge and kind != "Buffer":
            value = value * (1 + nudge[0] * random.choice([-1e-7, 1e-7], shape))
        values.append(numpy.array(value, "float32"))
    return values


def status_bytes(field):
    """0 where the kernel has no such field, as gVisor has no VmHWM."""
    with open("/proc/self/status") as lines:
        return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith(field))


def sampled(arrays, most):
    """At most so many elements in all, evenly from each array."""
    each = max(1, most // max(1, len(arrays)))
    parts = [array.ravel()[:: array.size // each + 1] for array in arrays]
    return numpy.concatenate([numpy.zeros(0, "float32"), *parts]).astype("float32")


def bytes_in_use():
    class Figures(ctypes.Structure):
        _fields_ = (("sizes", ctypes.c_size_t * 10),)

    ask = getattr(ctypes.CDLL(None), "mallinfo2", None)
    if ask is None:
        return status_bytes("VmRSS")
    ask.restype = Figures
    sizes = ask().sizes
    return sizes[4] + sizes[7]


def device_bytes(device):
    """Those in use, and their peak."""
    return 0, 0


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
    leaves(trained(call, "all", "cpu", 3)(*inputs()))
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
