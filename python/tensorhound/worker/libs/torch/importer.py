"""Lists the nodes of an nn.Module, through torch.export."""

from __future__ import annotations

import importlib
import math
import operator
import os
from typing import Any, Callable

import torch
from torch.utils._pytree import tree_map_only

from ...model_nodes import Listing, is_plain, is_tame, literal, runs_of
from .factory import Flat, distinct_tensors_in, made_by, with_tensors

_NARROW = (torch.float16, torch.bfloat16)
_VIEWS = ("aten.view", "aten._unsafe_view")


def listing_of(_path: str, module: str, factory: str, into: str) -> Listing:
    """`into` is the framework whose own operators the nodes should be."""
    model, inputs, _, results = made_by(module, factory, lambda x: x.eval(), must_run=False)
    tensors = distinct_tensors_in(with_tensors(inputs, torch.clone))
    program = torch.export.export(Flat(model, inputs), tuple(tensors), strict=False)
    if into == "onnx":
        path = os.path.abspath("exported.onnx")
        torch.onnx.export(program, dynamo=True, verbose=False).save(path)
        importer = importlib.import_module("..onnx.importer", __package__)
        listing: Listing = importer.listing_of(path, "", "", into)
        return listing
    if not all(map(_stands_alone, program.graph.nodes)):
        program = program.run_decompositions({})  # which turns each write into a new value
    with torch.no_grad():
        # A model that raises may still be exported, and the search then reports the error.
        listed = _Lister(program, distinct_tensors_in(inputs), can_run=results is not None)
        for node, result in zip(listed.outputs, results or map(_stand_in, listed.outputs)):
            if result.is_floating_point():
                listed.add_result(node, result)
    return listed


def _stands_alone(node: Any) -> bool:
    """Whether nothing else sees what it writes, so that it may be listed as not writing."""
    schema = getattr(node.target, "_schema", None)
    if schema is None or not schema.is_mutable:
        return bool(node.op != "get_attr")
    target = node.args[0]
    if not schema.name.endswith("_") or len(getattr(target, "users", ())) != 1:
        return False
    made_as = getattr(target.target, "_schema", None)
    return bool(
        made_as and node.users and (made_as.is_mutable or not made_as.returns[0].alias_info)
    )


def _stand_in(node: Any) -> Any:
    """Ones in the shapes that the node's results had during the export."""
    return tree_map_only(
        torch.Tensor, lambda fake: torch.ones(fake.shape, dtype=fake.dtype), node.meta.get("val")
    )


def _array(tensor: Any) -> Any:
    return (tensor.float() if tensor.dtype in _NARROW else tensor).numpy(force=True)


class _Lister(Listing):
    def __init__(self, program: Any, inputs: list[Any], can_run: bool) -> None:
        super().__init__()
        self.can_run = can_run
        self._program = program
        self._places: dict[Any, int] = {}
        self._values: list[Any] = []  # what each listed node gives on the real weights
        stored, given = {**program.state_dict, **program.constants}, iter(inputs)
        specs = {spec.arg.name: spec for spec in program.graph_signature.input_specs}
        for node in program.graph.nodes:
            if node.op == "placeholder":
                spec = specs[node.name]
                kind = {"USER_INPUT": "Input", "PARAMETER": "Weight"}.get(spec.kind.name, "Buffer")
                self._add_tensor(kind, next(given) if kind == "Input" else stored[spec.target])
            elif node.op == "call_function" and node.users:
                self._add_call(node)
            self._places[node] = len(self.nodes) - 1
        specs = program.graph_signature.output_specs
        self.outputs = [
            y for y, spec in zip(node.args[0], specs) if spec.kind.name == "USER_OUTPUT"
        ]

    def _add_evaluated(self, node: dict[str, Any], is_sized: bool = True) -> None:
        values = [self._values[each] for each in node["inputs"]]
        text = node["source"].format(*(f"x[{at}]" for at in range(len(values))))
        modules = {"torch": torch, "operator": operator, "math": math}
        self._add_with(node, eval(text, {**modules, "x": values, "p": [torch.zeros(())]}), is_sized)

    def _add_with(self, node: dict[str, Any], value: Any, is_sized: bool) -> None:
        is_real = getattr(value, "dtype", None) == torch.float32 and value.layout == torch.strided
        is_free = is_real and is_sized and is_tame(_array(value))
        self._values.append(value)
        self.add({**node, "shape": list(value.shape)} if is_free else node)

    def _add_tensor(self, kind: str, tensor: Any) -> None:
        self.was_narrow |= tensor.dtype in _NARROW
        array, dtype = _array(tensor), torch.float32 if tensor.dtype in _NARROW else tensor.dtype
        is_drawn = is_tame(array) and (dtype == torch.float32 or kind == "Input")
        if not is_drawn and (runs := runs_of(array)):  # such as a mask, or a table of indices
            source = (
                f"torch.tensor({runs[0]}, dtype={dtype})"
                f".repeat_interleave(torch.tensor({runs[1]}), "
                f"output_size={array.size}).reshape({list(array.shape)}).to(p[0].device)"
            )
            node = {"op": "constant", "label": "constant", "inputs": [], "source": source}
            return self._add_evaluated(node)
        place = self.add_leaf(kind, array)
        self._values.append(torch.from_numpy(array))
        if dtype != torch.float32:
            self._add_evaluated({"op": "cast", "inputs": [place], "source": f"{{0}}.to({dtype})"})
        return None

    def _add_call(self, node: Any) -> None:
        inputs: list[int] = []

        def place(read: Any) -> str:
            inputs.append(self._places[read])
            return f"{{{len(inputs) - 1}}}"

        found: dict[str, Any] = {
            "op": str(node.target),
            "source": self._spelled(node, place),
            "inputs": inputs,
            "has_body": isinstance(node.target, torch._ops.HigherOrderOperator),
        }
        if node.target is operator.getitem:
            found["label"] = "getitem"
        if schema := getattr(node.target, "_schema", None):
            name = _name_of(schema)
            values = {each.name: each.default_value for each in schema.arguments}
            values.update(zip(list(values), node.args), **node.kwargs)
            found.update(
                op=name,
                layer=name[5:].replace("_", "").lower() if name.startswith("aten.") else "",
                is_custom=not name.startswith("aten."),
                attributes={key: value for key, value in values.items() if is_plain(value)},
            )
            found.update({"label": f"torch.ops.{name}.default"} if name in _VIEWS else {})
        if self.can_run:
            self._add_evaluated(found, _is_sized(node))
        else:
            self._add_with(found, _stand_in(node), _is_sized(node))

    def _spelled(self, node: Any, name_of: Callable[[Any], str]) -> str:
        def spelled(value: Any) -> str:
            if isinstance(value, (list, tuple)):
                items = "".join(spelled(item) + ", " for item in value)
                return f"({items})" if isinstance(value, tuple) else f"[{items[:-2]}]"
            if isinstance(value, torch.device):
                return "p[0].device"
            if isinstance(value, torch.dtype) and value in _NARROW:
                self.was_narrow = True
                return "torch.float32"
            if not isinstance(value, torch.fx.Node):
                return literal(value)
            if value.op != "get_attr":
                return name_of(value)
            return self._body(operator.attrgetter(value.target)(value.graph.owning_module).graph)

        listed = [*map(spelled, node.args), *(f"{k}={spelled(v)}" for k, v in node.kwargs.items())]
        arguments, target = ", ".join(listed), node.target
        if node.op == "output":
            return str(listed[0])
        if target is operator.getitem:
            return "{}[{}]".format(*listed)
        if not (schema := getattr(target, "_schema", None)):
            if isinstance(target, torch._ops.HigherOrderOperator):
                return f"torch.ops.higher_order.{target.name()}({arguments})"
            home = str(target.__module__).lstrip("_")  # of arithmetic on sizes
            return f"{home}.{target.__name__}({arguments})"
        name = _name_of(schema)
        if name in _VIEWS and schema.overload_name != "dtype":  # a mutation may change the strides
            return f"torch.ops.aten.reshape.default({arguments})"
        if name == "aten.copy":  # which has a derivative only in its other form
            return f"{listed[0]}.clone().copy_({listed[1]})"
        return f"torch.ops.{name}.{schema.overload_name or 'default'}({arguments})"

    def _body(self, graph: Any) -> str:
        """A branch or the body of a loop, as a lambda."""
        parameters = [node.name for node in graph.nodes if node.op == "placeholder"]
        steps = [
            f"{node.name} := {self._spelled(node, lambda read: read.name)}"
            for node in graph.nodes
            if node.op in ("call_function", "output")
        ]
        return f"lambda {', '.join(parameters)}: [{', '.join(steps)}][-1]"

    def add_result(self, node: Any, result: Any) -> None:
        self.was_narrow |= result.dtype in _NARROW
        self.add_output(
            self._places[node],
            _array(result),
            _is_sized(node),
            tamed="torch.where({0}.abs() < 1e30, {0}, 0).float()",
            summed="{}.sum().reshape(1)",
        )


def _name_of(schema: Any) -> str:
    name = str(schema.name).replace("::", ".")
    return name if name.endswith("__") else name.rstrip("_")  # values are never overwritten


def _is_sized(node: Any) -> bool:
    return all(isinstance(size, int) for size in getattr(node.meta.get("val"), "shape", ()))
