"""Models in ONNX Runtime. A model's function adds nodes to a graph, and its values are names."""

import functools
from typing import Any

import numpy
import onnx

from .session_ways import options_at, session_on


@functools.lru_cache(maxsize=1)
def growing_model() -> Any:
    opsets = [onnx.helper.make_opsetid("", 21)]
    return onnx.helper.make_model(onnx.GraphProto(name="m"), opset_imports=opsets, ir_version=10)


def name_of(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    array, constants = numpy.asarray(value), growing_model().graph.initializer
    array = array.astype("float32") if array.dtype == float and array is not value else array
    constants.append(onnx.numpy_helper.from_array(array, f"c{len(constants)}"))
    return str(constants[-1].name)


def op(kind: str, *inputs: Any, results: int = 1, opset: Any = None, **attributes: Any) -> Any:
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


def nested(kind: str, data: bytes, *captured: Any) -> Any:
    scope = op("Identity", 0)[1:].rjust(12, "_")
    for index, name in enumerate(map(name_of, captured)):
        node = onnx.helper.make_node("Identity", [name], [f"{scope}{index}"])
        growing_model().graph.node.append(node)
    return getattr(onnx, kind).FromString(data.replace(b"<this scope>", scope.encode()))


def applied(kind: str) -> Any:
    """An operator as a program of `programs` calls it."""

    def run(*operands: Any, **named: Any) -> Any:
        code = onnx.helper.np_dtype_to_tensor_dtype
        named = {k: code(v) if isinstance(v, numpy.dtype) else v for k, v in named.items()}
        named = {k: list(v) if isinstance(v, tuple) else v for k, v in named.items()}
        count = named.get("num_outputs", onnx.defs.get_schema(kind, 21).min_output)
        return operands[0] if kind == "Constant" else op(kind, *operands, results=count, **named)

    return run


def try_device(device: str) -> None:
    header = '<ir_version: 8, opset_import: ["" : 14]>'
    model = onnx.parser.parse_model(header + "m (float[1] x) => (float[1] y) { y = Relu(x) }")
    session = session_on(device, model.SerializeToString(), options_at("unoptimized"))
    session.run(None, {"x": numpy.ones(1, "float32")})


def as_operand(x: Any, dtype: str) -> Any:
    code = onnx.helper.np_dtype_to_tensor_dtype(numpy.dtype(dtype))
    return x if dtype == "float32" else op("Cast", op("Floor", x), to=code)


def as_probe(y: Any, count: int) -> Any:
    y = op("Reshape", op("Cast", y, to=1), [count])
    return op("Clip", op("Where", op("Less", op("Abs", y), 1e38), y, 0.0), -8.0, 8.0)


def model_of(inputs: Any, outputs: Any) -> Any:
    info, graph = onnx.helper.make_tensor_value_info, growing_model().graph
    graph.input.extend(info(name, 1, value.shape) for name, value in inputs.items())
    graph.output.extend([info(op("Identity", name), 1, None) for name in outputs])
    return growing_model()


def from_graph(call: Any, lower: Any, stage: str, shapes: str, option: str) -> Any:
    """What a converter's way calls. The runner builds the graph, and hands it to `lower`."""
    model: Any = functools.partial(call)
    model.lower = lower
    return model


def runner(model: Any, values: Any, kinds: Any, mode: str, device: str) -> Any:
    growing_model.cache_clear()
    is_huge = sum(value.nbytes for value in values) > 2**30  # a graph holds at most 2 GB
    inputs = {f"x{i}": values[i] for i, kind in enumerate(kinds) if kind == "Input" or is_huge}
    leaves = [f"x{i}" if f"x{i}" in inputs else name_of(x) for i, x in enumerate(values)]
    outputs, probes = model(*leaves)
    whole = model_of(inputs, outputs + probes)
    if hasattr(model, "lower"):
        function = model.lower(whole, mode)
    else:
        session = session_on(device, whole.SerializeToString(), options_at(mode))
        function = functools.partial(session.run, None)

    def run(values: Any) -> Any:
        results = function(inputs)
        return results[: len(outputs)], results[len(outputs) :], 0, {}

    return run
