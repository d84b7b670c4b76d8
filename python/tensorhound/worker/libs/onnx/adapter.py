"""ONNX Runtime, for programs. Its operators come from ONNX's own schemas."""

from __future__ import annotations

import re
from typing import Any

import onnx

from ... import converters, manifests
from ...parameters import NO_DEFAULT, Parameter, parameter
from ...ways import shared_ways, ways_beside
from ..base import Adapter
from ..numpy.adapter import NumpyAdapter
from . import model_ways, session_ways

_OPSET = 21  # as in program_ways.py
_ATTRIBUTE_HINTS = {"INT": "int", "FLOAT": "float", "INTS": "int[]", "FLOATS": "float[]"}
_COUNTS = r"axis|dim$|_dims|group|num_|size|^[kp]$|ratio|seed|_length|_count|output_(height|width)"
_OPTIONS = onnx.defs.OpSchema.FormalParameterOption


class OnnxAdapter(NumpyAdapter):
    way_files = (
        *shared_ways("common", "arrays", "array_programs", "programs"),
        *ways_beside(__file__, "session_ways", "program_ways"),
        *converters.ways_for("onnx"),
    )

    def facts(self) -> dict[str, Any]:
        facts = super().facts()
        facts["dialect"].update(view="", named_operator='op("{name}")')
        facts["dtypes"] = [name for name in facts["dtypes"] if "complex" not in name]
        manifest = manifests.built_in()["onnx"]
        facts["dialect"]["import_line"] += "".join("\n" + x for x in manifest["model_imports"])
        facts["memory_markers"] += manifest["memory_markers"]
        return {**facts, "name": "onnxruntime", "version": session_ways.runtime().__version__}

    def try_device(self, device: str) -> None:
        model_ways.try_device(device)

    def named_operators(self) -> dict[str, dict[str, Any]]:
        history = onnx.defs.get_all_schemas_with_history()
        names = {each.name for each in history if not each.domain and each.since_version <= _OPSET}
        found = {}
        for schema in (onnx.defs.get_schema(name, _OPSET) for name in sorted(names)):
            inputs = [
                self._input(schema, each, not index) for index, each in enumerate(schema.inputs)
            ]
            if inputs and not schema.deprecated:
                found[schema.name] = inputs + list(map(self._attribute, schema.attributes.values()))
        found["Constant"] = [parameter("value", "positional", "Tensor", NO_DEFAULT, self.encode)]
        return {
            name: {"doc": "", "overloads": [{"typing": "schema", "parameters": parameters}]}
            for name, parameters in found.items()
        }

    def _input(self, schema: Any, formal: Any, is_first: bool) -> Parameter:
        allowed = {each.type_param_str: each.allowed_type_strs for each in schema.type_constraints}
        types = set(allowed.get(formal.type_str, [formal.type_str]))
        hint = "Tensor" if is_first else "Tensor or float"
        if types == {"tensor(int64)"}:  # sizes and axes, whose very values matter
            hint = "int[]"
        elif types == {"tensor(int32)", "tensor(int64)"}:
            hint = "Tensor or int or int[]"
        elif not any(kind.startswith("tensor(") and "string" not in kind for kind in types):
            hint = "callable"  # which no call can have
        if formal.option == _OPTIONS.Variadic:
            return parameter(formal.name, "variadic", "Tensor", NO_DEFAULT, self.encode)
        default = None if formal.option == _OPTIONS.Optional else NO_DEFAULT
        return parameter(formal.name, "positional", hint, default, self.encode)

    def _attribute(self, attribute: Any) -> Parameter:
        hint = _ATTRIBUTE_HINTS.get(attribute.type.name, "callable")
        if hint == "int" and re.search(r"data ?type", attribute.description[:100], re.IGNORECASE):
            hint = "dtype"
        elif hint == "int" and not re.search(_COUNTS, attribute.name):
            hint = "bool"  # which ONNX writes as 0 or 1
        elif attribute.type.name == "STRING":
            quoted = re.findall(r"[\"'`](\w+)[\"'`]|\b([A-Z_]{5,})\b", attribute.description)
            hint = f"Literal{sorted({''.join(each) for each in quoted})}"
        default = NO_DEFAULT if attribute.required else ...
        return parameter(attribute.name, "keyword", hint, default, self.encode)


def create() -> Adapter:
    return OnnxAdapter()
