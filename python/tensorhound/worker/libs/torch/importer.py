"""Lists the nodes of an nn.Module, through torch.export."""

from __future__ import annotations

import importlib
import operator
from typing import Any

import torch

from ...model_nodes import is_plain, leaf, listing, literal


def nodes_of(_path: str, module: str, factory: str) -> dict[str, Any]:
    made = getattr(importlib.import_module(module), factory)()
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
            return listing(nodes, [places[each] for each in node.all_input_nodes])
        if node.op == "placeholder":
            spec = specs[node.name]
            kind = {"USER_INPUT": "Input", "PARAMETER": "Weight"}.get(spec.kind.name, "Buffer")
            value = next(given) if kind == "Input" else stored[spec.target]
            nodes += _leaves_for(kind, value, len(nodes)) if node.users else []
        else:
            nodes.append(_node_for(node, places))
        places[node] = len(nodes) - 1
    raise ValueError("it has no output")


def _example_for(model: Any) -> tuple[Any, ...]:
    for layer in model.modules():
        if hasattr(layer, "in_channels"):
            return (torch.randn(2, layer.in_channels, *[32] * len(layer.kernel_size)),)
        if hasattr(layer, "in_features"):
            return (torch.randn(2, layer.in_features),)
        if hasattr(layer, "num_embeddings"):
            return (torch.randint(layer.num_embeddings, (2, 8)),)
    raise ValueError("its input cannot be guessed; have the factory return (module, inputs)")


def _leaves_for(kind: str, value: Any, place: int) -> list[dict[str, Any]]:
    if str(value.dtype) == "torch.float32":
        return [leaf(kind, value.detach().cpu().numpy())]
    cast = {"op": "cast", "inputs": [place], "source": f"{{0}}.to({value.dtype})"}
    return [leaf("Buffer", value.detach().cpu().double().numpy()), cast]


def _node_for(node: Any, places: dict[Any, int]) -> dict[str, Any]:
    inputs: list[int] = []

    def spelled(value: Any) -> str:
        if isinstance(value, (list, tuple)):
            return "[" + ", ".join(map(spelled, value)) + "]"
        if type(value).__name__ == "device":
            return "p[0].device"
        if type(value) is not type(node):
            return literal(value)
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
            "layer": name[5:].replace("_", "").lower() if name.startswith("aten.") else "",
            "is_custom": not name.startswith("aten."),
            "attributes": {key: value for key, value in values.items() if is_plain(value)},
            "source": f"torch.ops.{name}.{overload}({', '.join(arguments)})",
        }
    example = node.meta.get("val")
    if str(getattr(example, "dtype", "")) == "torch.float32":
        found["shape"] = list(example.shape)
    return {**found, "inputs": inputs}
