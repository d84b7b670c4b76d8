"""Programs in ONNX Runtime. Eager mode runs each operator as a model of its own, unoptimised."""

import contextlib
import functools
import os
import re
import tempfile
import textwrap
from typing import Any

import numpy
import onnx

from ...ways.arrays import is_tensor
from .session_ways import runtime, session_on


@functools.lru_cache(maxsize=1)
def settings() -> Any:
    """While a program is being recorded, "calls" holds them."""
    return {"calls": None, "disabled": [], "log_level": 4, "device": "cpu", "prints": False}


def model_of_nodes(nodes: Any, inputs: Any, outputs: Any, constants: Any) -> Any:
    """`inputs` has the dtype and the shape for each name."""
    info, kind = onnx.helper.make_tensor_value_info, onnx.helper.np_dtype_to_tensor_dtype
    taken = [info(name, kind(dtype), shape) for name, dtype, shape in inputs]
    given = [onnx.ValueInfoProto(name=name) for name in outputs]
    graph = onnx.helper.make_graph(nodes, "program", taken, given, constants)
    opsets = [onnx.helper.make_opsetid("", 21)]
    return onnx.helper.make_model(graph, opset_imports=opsets, ir_version=10)


def session_of(model: Any, level: str) -> Any:
    options = runtime().SessionOptions()
    options.graph_optimization_level = getattr(runtime().GraphOptimizationLevel, "ORT_" + level)
    options.intra_op_num_threads, options.log_severity_level = 1, settings()["log_level"]
    # Those of single operators are kept, and add up.
    options.enable_cpu_mem_arena = len(model.graph.node) > 1
    device, disabled = settings()["device"], settings()["disabled"]
    return session_on(device, model.SerializeToString(), options, disabled_optimizers=disabled)


@functools.lru_cache(maxsize=1024)
def session_for_one(kind: str, dtypes: Any, attributes: Any, device: str) -> Any:
    names = [f"x{index}" if dtype else "" for index, dtype in enumerate(dtypes)]
    count = dict(attributes).get("num_outputs", onnx.defs.get_schema(kind, 21).min_output)
    node = onnx.helper.make_node(kind, names, [f"y{at}" for at in range(count)], **dict(attributes))
    inputs = [(name, numpy.dtype(dtype), None) for name, dtype in zip(names, dtypes) if name]
    return session_of(model_of_nodes([node], inputs, node.output, []), "DISABLE_ALL")


def op(kind: str) -> Any:
    """An operator as a function of arrays. Numbers among its inputs become constants."""

    def run(*operands: Any, **attributes: Any) -> Any:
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


def with_setting(call: Any, key: str, value: Any) -> Any:
    def run(*inputs: Any) -> Any:
        before, settings()[key] = settings()[key], value
        try:
            return call(*inputs)
        finally:
            settings()[key] = before

    return run


def graph_of(call: Any, inputs: Any, shapes: str, option: str) -> Any:
    """The operators of one eager run as one model, its feeds, and that run's results."""
    calls: Any = []
    results = with_setting(call, "calls", calls)(*inputs)
    calls += [("Identity", [y], [y.copy()], {}) for y in results]
    free = inputs[: {"constants": 0, "weights": 1}.get(option)]
    names = {id(x): f"x{at}" for at, x in enumerate(free)}
    feeds = {names[id(x)]: x for x in free}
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
        (name, x.dtype, [n if shapes == "static" or n < 2 else f"n{n}" for n in x.shape])
        for name, x in feeds.items()
    ]
    last = [node.output[0] for node in nodes[-len(results) :]]
    return model_of_nodes(nodes, types, last, constants), feeds, results


def compiled_by(call: Any, compiler: str, shapes: str, option: str) -> Any:
    level = {"unoptimized": "DISABLE_ALL", "onnxruntime": "ENABLE_ALL"}.get(compiler)

    def run(*inputs: Any) -> Any:
        model, feeds, _ = graph_of(call, inputs, shapes, option)
        if settings()["prints"]:
            return onnx.printer.to_text(model)
        return session_of(model, level or "ENABLE_" + compiler.upper()).run(None, feeds)

    return run


def move_to_opset(model: Any, opset: int, feeds: Any) -> None:
    """Many inputs, such as axes, used to be attributes."""
    values = {x.name: onnx.numpy_helper.to_array(x) for x in model.graph.initializer}
    values.update(feeds)
    model.opset_import[0].version = opset
    for node in model.graph.node:
        old, new = (onnx.defs.get_schema(node.op_type, each) for each in (opset, 21))
        for formal, name in [*zip(new.inputs, node.input)][len(old.inputs) :]:
            if name:
                node.attribute.append(
                    onnx.helper.make_attribute(formal.name, values[name].tolist())
                )
            node.input.pop()


def from_graph(call: Any, lower: Any, stage: str, shapes: str, option: str) -> Any:
    """`lower` makes a function of the feeds from a model, up to a stage."""

    def run(*inputs: Any) -> Any:
        model, feeds, results = graph_of(call, inputs, shapes, option)
        if option.startswith("opset"):
            try:
                move_to_opset(model, int(option.split()[1]), feeds)
                older = session_of(model, "DISABLE_ALL").run(None, feeds)
                assert all(map(numpy.array_equal, older, results))
            except Exception:
                raise NotImplementedError(f"it means something else in {option}") from None
        if settings()["prints"]:
            return onnx.printer.to_text(model)
        if stage == "unoptimized":
            return session_of(model, "DISABLE_ALL").run(None, feeds)
        return lower(model, stage)(feeds)

    return run


def on_device(call: Any, device: str) -> Any:
    return with_setting(call, "device", device)


def as_text(call: Any) -> Any:
    """The model in ONNX's own syntax, line by line."""

    def run(*inputs: Any) -> Any:
        header, _, graph = with_setting(call, "prints", True)(*inputs).partition(">")
        lines = (" ".join(header.split()) + " >" + graph).splitlines()
        wrapper = textwrap.TextWrapper(200, break_long_words=False, break_on_hyphens=False)
        return [part for line in lines for part in wrapper.wrap(line)]

    return run


def parts_used(call: Any) -> Any:
    """The optimisers that change the model, which only the log tells."""

    def run(*inputs: Any) -> Any:
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            errors = os.dup(2)
            os.dup2(log.fileno(), 2)
            try:
                with contextlib.suppress(Exception):
                    with_setting(call, "log_level", 1)(*inputs)
            finally:
                os.dup2(errors, 2)
                os.close(errors)
            log.seek(0)
            names = re.findall(r"GraphTransformer (\w+) modified: 1", log.read())
        return ["optimizer " + name for name in dict.fromkeys(names)]

    return run


def without_part(call: Any, part: str) -> Any:
    return with_setting(call, "disabled", [part.split()[1]])
