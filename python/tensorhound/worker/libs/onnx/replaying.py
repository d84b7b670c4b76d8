"""Runs a graph with some of its values replaced, and with each result moved by a rounding step."""

from __future__ import annotations

from typing import Any

import numpy
import onnx

from . import files

_OWN = "#own"  # after the name of a value, what its node computes from the tested run's values


def arrays_in(results: dict[str, Any]) -> dict[str, Any]:
    """Sequences, maps and strings are not compared."""
    return {k: y for k, y in results.items() if hasattr(y, "dtype") and y.dtype.kind in "biuf"}


def reals_in(model: Any, dtypes: dict[str, str]) -> list[str]:
    computed = (
        name for node in model.graph.node if node.op_type != "Constant" for name in node.output
    )
    return [name for name in computed if dtypes.get(name, "").startswith("float")]


def replaying(model: Any, dtypes: dict[str, str], watched: tuple[str, ...], epsilon: float) -> Any:
    """The watched values become further inputs, and their nodes' results further outputs."""
    if not watched and not epsilon:
        return model
    model = files.copy_of(model)
    graph, nodes = model.graph, []
    shaken = set(reals_in(model, dtypes)) if epsilon else set()
    for node in graph.node:
        nodes.append(node)
        for at, name in enumerate(node.output):
            source = name + "#exact"
            if name in watched:
                node.output[at], source = name + _OWN, name + "#tested"
                code = onnx.helper.np_dtype_to_tensor_dtype(numpy.dtype(dtypes[name]))
                graph.input.append(onnx.helper.make_tensor_value_info(source, code, None))
                graph.output.add().name = name + _OWN
            elif name in shaken:
                node.output[at] = source
            if name in shaken:
                step = max(epsilon, float(numpy.finfo(dtypes[name]).eps))
                nodes += _noise(source, name, dtypes[name], step, len(nodes))
            elif name in watched:
                nodes.append(onnx.helper.make_node("Identity", [source], [name]))
    del graph.node[:]
    graph.node.extend(nodes)
    return model


def run(
    session: Any, given: dict[str, Any], forced: dict[str, Any], seed: int, epsilon: float
) -> dict[str, Any]:
    """Of such a model, in which the names of `forced` are watched."""
    random = numpy.random.default_rng(seed)
    feeds = {name + "#tested": y for name, y in forced.items()}
    for name, x in given.items():
        is_shaken = epsilon and x.dtype.kind == "f"
        noise = random.uniform(-epsilon, epsilon, x.shape) * (x * 256 % 1 != 0) if is_shaken else 0
        feeds[name] = numpy.asarray(x * (1 + noise), x.dtype) if is_shaken else x
    results = arrays_in(files.run(session, feeds))
    own = {name: results.pop(name + _OWN) for name in forced}
    return {**own, **{name: y for name, y in results.items() if name not in own}}


def _noise(source: str, result: str, dtype: str, step: float, seed: int) -> list[Any]:
    """Nodes that move each element by up to this share, unless it is a round number."""
    nodes: list[Any] = []

    def add(kind: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(onnx.helper.make_node(kind, inputs, [f"{result}#{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    scale = add("Constant", value=onnx.numpy_helper.from_array(numpy.array(256, "float32")))
    wide = add("Cast", source, to=onnx.TensorProto.FLOAT)
    scaled = add("Mul", wide, scale)
    turns = add("RandomUniformLike", wide, low=-step, high=step, seed=float(seed))
    code = onnx.helper.np_dtype_to_tensor_dtype(numpy.dtype(dtype))
    moved = add("Add", source, add("Cast", add("Mul", wide, turns), to=code))
    add("Where", add("Less", add("Floor", scaled), scaled), moved, source)
    nodes[-1].output[0] = result
    return nodes
