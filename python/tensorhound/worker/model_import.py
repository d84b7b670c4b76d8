"""Lists the nodes of a user's model. The engine decides which of its own operators each one is.

A node has an "op", its "inputs" (earlier nodes, by position), its "attributes", a "shape" if it is
one float32 tensor, and a "source" that spells it with {0}, {1}... for the inputs. A leaf has a
"leaf" (its kind) and a "range" in place of those.
"""

from __future__ import annotations

import importlib
import operator
from typing import Any

import numpy as np

_LARGEST_LITERAL = 4096


def nodes_of(path: str, module: str, factory: str) -> dict[str, Any]:
    if not factory:
        return _from_onnx(path)
    return _from_torch(getattr(importlib.import_module(module), factory)())


def _leaf(kind: str, array: Any) -> dict[str, Any]:
    """Its values will be drawn afresh, with about the same mean and spread."""
    array = np.asarray(array, float)
    reach = 3**0.5 * array.std()
    low, high = max(array.min(), array.mean() - reach), min(array.max(), array.mean() + reach)
    return {"leaf": kind, "shape": array.shape, "range": [low, high]}


def _plain(value: Any) -> str:
    """A literal, in a spelling."""
    text = repr(value).replace("{", "{{").replace("}", "}}")
    return text if isinstance(value, (str, bytes)) else text.replace("inf", "1e999")


def _example_for(model: Any) -> tuple[Any, ...]:
    torch = importlib.import_module("torch")
    for layer in model.modules():
        if hasattr(layer, "in_channels"):
            return (torch.randn(2, layer.in_channels, *[32] * len(layer.kernel_size)),)
        if hasattr(layer, "in_features"):
            return (torch.randn(2, layer.in_features),)
        if hasattr(layer, "num_embeddings"):
            return (torch.randint(layer.num_embeddings, (2, 8)),)
    raise ValueError("its input cannot be guessed; have the factory return (module, inputs)")


def _from_torch(made: Any) -> dict[str, Any]:
    torch = importlib.import_module("torch")
    model, inputs = made if isinstance(made, tuple) else (made, None)
    if not isinstance(model, torch.nn.Module):
        raise TypeError(f"the factory returned {type(model).__name__}, and not an nn.Module")
    inputs = _example_for(model) if inputs is None else inputs
    inputs = tuple(inputs) if isinstance(inputs, (list, tuple)) else (inputs,)
    program = torch.export.export(model.eval(), inputs)
    stored, given = {**program.state_dict, **program.constants}, iter(inputs)
    specs = {spec.arg.name: spec for spec in program.graph_signature.input_specs}
    nodes: list[dict[str, Any]] = []
    places: dict[Any, int] = {}
    for node in program.graph.nodes:
        if node.op == "output":
            return {"nodes": nodes, "outputs": [places[each] for each in node.all_input_nodes]}
        if node.op == "placeholder":
            spec = specs[node.name]
            kind = {"USER_INPUT": "Input", "PARAMETER": "Weight"}.get(spec.kind.name, "Buffer")
            value = next(given) if kind == "Input" else stored[spec.target]
            nodes += _torch_leaf(kind, value, len(nodes)) if node.users else []
        else:
            nodes.append(_torch_node(node, places))
        places[node] = len(nodes) - 1
    raise ValueError("it has no output")


def _torch_leaf(kind: str, value: Any, place: int) -> list[dict[str, Any]]:
    if str(value.dtype) == "torch.float32":
        return [_leaf(kind, value.detach().cpu().numpy())]
    cast = {"op": "cast", "inputs": [place], "source": f"{{0}}.to({value.dtype})"}
    return [_leaf("Buffer", value.detach().cpu().double().numpy()), cast]


def _torch_node(node: Any, places: dict[Any, int]) -> dict[str, Any]:
    inputs: list[int] = []

    def spelled(value: Any) -> str:
        if isinstance(value, (list, tuple)):
            return "[" + ", ".join(map(spelled, value)) + "]"
        if type(value).__name__ == "device":
            return "p[0].device"
        if type(value) is not type(node):
            return _plain(value)
        inputs.append(places[value])
        return f"{{{len(inputs) - 1}}}"

    arguments = [*map(spelled, node.args), *(f"{k}={spelled(v)}" for k, v in node.kwargs.items())]
    schema = getattr(node.target, "_schema", None)
    if node.target is operator.getitem:
        found: dict[str, Any] = {"op": "getitem", "source": "{}[{}]".format(*arguments)}
    elif schema is None:
        raise ValueError(f"{node.target} is no operator of PyTorch")
    else:
        name, overload = schema.name.replace("::", "."), schema.overload_name or "default"
        name = name if name.endswith("__") else name.rstrip("_")  # values are never overwritten
        values = {each.name: each.default_value for each in schema.arguments}
        values.update(zip(list(values), node.args), **node.kwargs)
        found = {
            "op": name,
            "attributes": {key: value for key, value in values.items() if _is_plain(value)},
            "source": f"torch.ops.{name}.{overload}({', '.join(arguments)})",
        }
    example = node.meta.get("val")
    if str(getattr(example, "dtype", "")) == "torch.float32":
        found["shape"] = list(example.shape)
    return {**found, "inputs": inputs}


def _is_plain(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return all(map(_is_plain, value))
    return isinstance(value, (int, str)) or (isinstance(value, float) and abs(value) < 1e300)


def _run_onnx(model: Any) -> dict[str, Any]:
    """Every value of the model, by name. An axis of no fixed size gets 2."""
    onnx, runtime = importlib.import_module("onnx"), importlib.import_module("onnxruntime")
    values = {each.name: onnx.numpy_helper.to_array(each) for each in model.graph.initializer}
    inputs = {}
    for each in [each for each in model.graph.input if each.name not in values]:
        shape = [axis.dim_value or 2 for axis in each.type.tensor_type.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(each.type.tensor_type.elem_type)
        inputs[each.name] = np.random.default_rng(0).uniform(0, 2, shape).astype(dtype)
    names = [name for node in model.graph.node for name in node.output if name]
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    options = runtime.SessionOptions()
    options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = runtime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    return {**values, **inputs, **dict(zip(names, session.run(names, inputs)))}


def _from_onnx(path: str) -> dict[str, Any]:
    onnx = importlib.import_module("onnx")
    model = onnx.load(path)
    for node in model.graph.node:
        if node.domain not in ("", "ai.onnx") or any(x.HasField("g") for x in node.attribute):
            raise ValueError(f"{node.domain or 'its control flow'} {node.op_type} is not supported")
    model = onnx.version_converter.convert_version(model, 21)
    model.ir_version, outputs = 10, [each.name for each in model.graph.output]
    values = _run_onnx(model)
    nodes: list[dict[str, Any]] = []
    places: dict[str, int] = {}

    def add(name: str, node: dict[str, Any]) -> None:
        is_tensor = getattr(values.get(name), "dtype", None) == np.float32
        nodes.append({**node, "shape": values[name].shape} if is_tensor else node)
        places[name] = len(nodes) - 1

    def add_leaf(name: str, kind: str) -> None:
        if values[name].dtype == np.float32:
            return add(name, _leaf(kind, values[name]))
        nodes.append(_leaf("Buffer", values[name]))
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
                arguments.append(f"numpy.array({_plain(value.tolist())}, {value.dtype.name!r})")
                attributes[f"input {index}"] = value.tolist()
            else:
                arguments.append("None")
        own = [f"{x.name}={_plain(attributes[x.name])}" for x in node.attribute]
        arguments += [*own, f"results={len(node.output)}"]
        found = {"op": node.op_type, "inputs": inputs, "source": f"op({', '.join(arguments)})"}
        found["attributes"] = {key: value for key, value in attributes.items() if _is_plain(value)}
        add(node.output[0] if len(node.output) == 1 else "", found)
        for index, name in enumerate(node.output if len(node.output) > 1 else ()):
            add(name, {"op": "getitem", "inputs": [places[""]], "source": f"{{0}}[{index}]"})
    return {"nodes": nodes, "outputs": [places[name] for name in outputs if name in places]}


def _is_weight(value: Any, reader: str) -> bool:
    """Other constants are settings, such as scales and axes, and must keep their values."""
    is_float = value.dtype == np.float32 and value.ndim > 0 and np.isfinite(value).all()
    return bool(value.size > _LARGEST_LITERAL or (is_float and value.size and reader != "Resize"))
