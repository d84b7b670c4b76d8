"""An .xml file of OpenVINO's, with its weights beside it."""

from __future__ import annotations

import functools
from typing import Any

import numpy

from ..converters.openvino import openvino, openvino_function
from .side import Arrays, Place, Port, Side


def _port_of(port: Any, at: int) -> Port:
    shape = [size.get_length() if size.is_static else None for size in port.get_partial_shape()]
    name = min(port.get_names(), default=f"input {at}")
    return Port(name, port.get_element_type().to_dtype().name, tuple(shape))


def _key_of(value: Any) -> str:
    return f"{value.get_node().get_friendly_name()}:{value.get_index()}"


class OpenVinoSide(Side):
    def __init__(self, path: str) -> None:
        self._model = openvino().Core().read_model(path)
        self.library = f"openvino {openvino().__version__.partition('-')[0]}"
        self.inputs = [_port_of(port, at) for at, port in enumerate(self._model.inputs)]
        self.is_narrow, self.places = False, {}
        live = set(map(_key_of, self._model.inputs))
        for node in self._model.get_ordered_ops():
            kind, reads = node.get_type_name(), tuple(map(_key_of, node.input_values()))
            if kind == "Constant":
                width, rank = node.get_element_type().bitwidth, len(node.get_output_shape(0))
                self.is_narrow |= (
                    width < 32 and rank > 1 and node.get_element_type().to_string() != "boolean"
                )
            elif kind != "Result" and live.intersection(reads):
                for value in node.outputs():
                    live.add(_key_of(value))
                    place = Place(node.get_friendly_name(), kind, (*value.get_names(),), reads)
                    self.places[_key_of(value)] = place
        self._shipped = openvino_function(self._model)
        self._watching = functools.lru_cache(maxsize=1)(self._with_all_values)

    def example(self) -> tuple[list[Any], list[str]]:
        texts = [
            f"random.uniform(-1, 1, {shape}).astype({dtype!r})"
            if "float" in dtype
            else f"numpy.ones({shape}, {dtype!r})"
            for _, dtype, sizes in self.inputs
            for shape in [[size or (32 if at else 2) for at, size in enumerate(sizes)]]
        ]
        lines = ["random = numpy.random.default_rng(0)", f"arrays = [{', '.join(texts)}]"]
        scope: dict[str, Any] = {"numpy": numpy}
        exec("\n".join(lines), scope)
        return scope["arrays"], lines

    def _feeds(self, arrays: list[Any], seed: int, epsilon: float) -> list[Any]:
        """Only its inputs can be moved."""
        draw = numpy.random.default_rng(seed).uniform
        return [
            (x * draw(1 - epsilon, 1 + epsilon, x.shape) if x.dtype.kind == "f" else x).astype(
                dtype
            )
            for (_, dtype, _), x in zip(self.inputs, arrays)
        ]

    def outputs(self, arrays: list[Any], seed: int = 0, epsilon: float = 0) -> Arrays:
        names = [
            _port_of(port, at).name.replace("input ", "output ")
            for at, port in enumerate(self._model.outputs)
        ]
        return dict(zip(names, self._shipped(self._feeds(arrays, seed, epsilon))))

    def _with_all_values(self) -> tuple[list[str], Any]:
        copy = self._model.clone()
        values = [y for node in copy.get_ordered_ops() for y in node.outputs()]
        values = [y for y in values if _key_of(y) in self.places and y.get_element_type().is_real()]
        return list(map(_key_of, values)), openvino_function(
            openvino().Model(values, copy.get_parameters())
        )

    def values(
        self, arrays: list[Any], forced: Arrays, seed: int = 0, epsilon: float = 0
    ) -> Arrays:
        keys, function = self._watching()
        return dict(zip(keys, function(self._feeds(arrays, seed, epsilon))))

    def script(self) -> list[str]:
        return [
            'os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"',
            "import openvino",
            'exact = {"INFERENCE_PRECISION_HINT": "f32", "EXECUTION_MODE_HINT": "ACCURACY"}',
            'results = openvino.compile_model(path, "CPU", exact)(arrays).to_tuple()',
        ]


def create(path: str, factory: str) -> Side:
    return OpenVinoSide(path)
