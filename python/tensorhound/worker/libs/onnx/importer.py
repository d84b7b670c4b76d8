"""Lists the nodes of an .onnx file."""

from __future__ import annotations

from typing import Any

import numpy as np
import onnx
import onnxruntime

from ...model_nodes import is_plain, leaf, listing, literal

_LARGEST_LITERAL = 4096
_LAYERS = {
    "AveragePool": "avgpool",
    "BatchNormalization": "batchnorm",
    "Clip": "hardtanh",
    "GlobalAveragePool": "adaptiveavgpool2d",
    "LayerNormalization": "layernorm",
    "ReduceMean": "mean",
}
_ATTRIBUTES = {
    "axis": "dim",
    "dilations": "dilation",
    "epsilon": "eps",
    "group": "groups",
    "kernel_shape": "kernel_size",
    "pads": "padding",
    "perm": "dims",
    "strides": "stride",
    "input 1": "other",
}
_ATTRIBUTES_BY_OPERATOR = {
    "Clip": {"input 1": "min_val", "input 2": "max_val"},
    "LeakyRelu": {"alpha": "negative_slope"},
    "ReduceMean": {"input 1": "dim"},
}


def nodes_of(path: str, _module: str, _factory: str) -> dict[str, Any]:
    model = onnx.load(path)
    for node in model.graph.node:
        if node.domain not in ("", "ai.onnx") or any(x.HasField("g") for x in node.attribute):
            raise ValueError(f"{node.domain or 'its control flow'} {node.op_type} is not supported")
    model = onnx.version_converter.convert_version(model, 21)
    model.ir_version, outputs = 10, [each.name for each in model.graph.output]
    values = _run(model)
    nodes: list[dict[str, Any]] = []
    places: dict[str, int] = {}

    def add(name: str, node: dict[str, Any]) -> None:
        is_tensor = getattr(values.get(name), "dtype", None) == np.float32
        nodes.append({**node, "shape": values[name].shape} if is_tensor else node)
        places[name] = len(nodes) - 1

    def add_leaf(name: str, kind: str) -> None:
        if values[name].dtype == np.float32:
            return add(name, leaf(kind, values[name]))
        nodes.append(leaf("Buffer", values[name]))
        code = onnx.helper.np_dtype_to_tensor_dtype(values[name].dtype)
        source = f"op('Cast', {{0}}, to={code})"
        return add(name, {"op": "Cast", "inputs": [len(nodes) - 1], "source": source})

    fixed = {each.name for each in model.graph.initializer}
    for name in [each.name for each in model.graph.input if each.name not in fixed]:
        add_leaf(name, "Input")
    for node in model.graph.node:
        # Shapes are fixed, so what follows from them and from constants is a constant.
        if node.op_type in ("Shape", "Size") or not any(name in places for name in node.input):
            continue
        attributes = {x.name: onnx.helper.get_attribute_value(x) for x in node.attribute}
        attributes = {k: v.decode() if isinstance(v, bytes) else v for k, v in attributes.items()}
        inputs: list[int] = []
        arguments = [repr(node.op_type)]
        for index, name in enumerate(node.input):
            value: Any = values.get(name)
            if name in places or (name and _is_weight(value, node.op_type)):
                is_statistic = node.op_type == "BatchNormalization" and index > 2
                if name not in places:
                    add_leaf(name, "Buffer" if is_statistic else "Weight")
                arguments.append(f"{{{len(inputs)}}}")
                inputs.append(places[name])
            elif name:
                arguments.append(f"numpy.array({literal(value.tolist())}, {value.dtype.name!r})")
                attributes[f"input {index}"] = value.tolist()
            else:
                arguments.append("None")
        own = [f"{x.name}={literal(attributes[x.name])}" for x in node.attribute]
        arguments += [*own, f"results={len(node.output)}"]
        found = {"op": node.op_type, "inputs": inputs, "source": f"op({', '.join(arguments)})"}
        found.update(_in_common_words(node.op_type, attributes))
        add(node.output[0] if len(node.output) == 1 else "", found)
        for index, name in enumerate(node.output if len(node.output) > 1 else ()):
            add(name, {"op": "getitem", "inputs": [places[""]], "source": f"{{0}}[{index}]"})
    return listing(nodes, [places[name] for name in outputs if name in places])


def _run(model: Any) -> dict[str, Any]:
    """Every value of the model, by name. An axis of no fixed size gets 2."""
    values = {each.name: onnx.numpy_helper.to_array(each) for each in model.graph.initializer}
    inputs = {}
    for each in [each for each in model.graph.input if each.name not in values]:
        shape = [axis.dim_value or 2 for axis in each.type.tensor_type.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(each.type.tensor_type.elem_type)
        inputs[each.name] = np.random.default_rng(0).uniform(0, 2, shape).astype(dtype)
    names = [name for node in model.graph.node for name in node.output if name]
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
    return {**values, **inputs, **dict(zip(names, session.run(names, inputs)))}


def _is_weight(value: Any, reader: str) -> bool:
    """Other constants are settings, such as scales and axes, and must keep their values."""
    is_float = value.dtype == np.float32 and value.ndim > 0 and np.isfinite(value).all()
    return bool(value.size > _LARGEST_LITERAL or (is_float and value.size and reader != "Resize"))


def _in_common_words(operator: str, attributes: dict[str, Any]) -> dict[str, Any]:
    if attributes.get("auto_pad", "NOTSET") != "NOTSET":
        return {}
    names = {**_ATTRIBUTES, **_ATTRIBUTES_BY_OPERATOR.get(operator, {})}
    common = {names.get(key, key): value for key, value in attributes.items() if is_plain(value)}
    if "kernel_size" in common:
        common.setdefault("stride", 1)
    return {"layer": _LAYERS.get(operator, operator.lower()), "attributes": common}
