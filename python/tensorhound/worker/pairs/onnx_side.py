"""An .onnx file, in ONNX Runtime."""

from __future__ import annotations

import ast
import functools
import os
from typing import Any

import numpy
import onnx

from ..libs.onnx import files, replaying
from ..libs.onnx.session_ways import runtime
from .side import Arrays, Place, Port, Side

_NARROW = ("INT4", "INT8", "FLOAT16", "FLOAT8", "FLOAT4")


def _port_of(info: Any) -> Port:
    kind = info.type.tensor_type
    dtype = onnx.helper.tensor_dtype_to_np_dtype(kind.elem_type).name
    return Port(info.name, dtype, tuple(axis.dim_value or None for axis in kind.shape.dim))


def _modules_around(node: Any) -> list[str]:
    """As either exporter of PyTorch records them, from the outermost on."""
    for entry in node.metadata_props:
        if entry.key == "pkg.torch.onnx.name_scopes":
            return [name for name in ast.literal_eval(entry.value)[:-1] if name]
    parts = node.name.split("/")[1:-1]
    return [".".join(parts[: count + 1]) for count in range(len(parts))]


def _places_in(graph: Any) -> dict[str, Place]:
    last = {module: node.output[0] for node in graph.node for module in _modules_around(node)}
    places = {}
    for node in graph.node:
        modules = _modules_around(node)
        for key in filter(None, node.output):
            where = node.name or key
            where = where if "/" in where else "/".join([*modules[-1:], where])
            names = [f"the output of {each}" for each in modules[::-1] if last[each] == key]
            places[key] = Place(where, node.op_type, (key, *names), tuple(node.input))
    return places


class OnnxSide(Side):
    def __init__(self, path: str) -> None:
        self._model, self._folder = files.loaded(path), os.path.dirname(path)
        graph = self._model.graph
        self.library, self.places = f"onnxruntime {runtime().__version__}", _places_in(graph)
        self.inputs = list(map(_port_of, files.inputs_of(self._model)))
        kinds = {onnx.TensorProto.DataType.Name(x.data_type) for x in graph.initializer if x.dims}
        self.is_narrow = any(word in kind for kind in kinds for word in _NARROW)
        self._shipped = files.tested_session(self._model, self._folder, "all", "cpu")
        self._dtypes: dict[str, str] = {}
        self._replay = functools.lru_cache(maxsize=1)(self._replaying_session)

    def example(self) -> tuple[list[Any], list[str]]:
        feeds = files.Feeds(self._model, self._shipped)
        lines = ["random = numpy.random.default_rng(0)", f"arrays = [*{feeds.texts[0]}.values()]"]
        return list(feeds[0].values()), lines

    def _feeds(self, arrays: list[Any]) -> Arrays:
        return {port.name: x.astype(port.dtype) for port, x in zip(self.inputs, arrays)}

    def _replaying_session(self, watched: tuple[str, ...], epsilon: float) -> Any:
        model = replaying.replaying(self._model, self._dtypes, watched, epsilon)
        return files.session_of(model, self._folder)

    def outputs(self, arrays: list[Any], seed: int = 0, epsilon: float = 0) -> Arrays:
        if not epsilon:
            return replaying.arrays_in(files.run(self._shipped, self._feeds(arrays)))
        if not self._dtypes:
            self.values(arrays, {})
        return replaying.run(self._replay((), epsilon), self._feeds(arrays), {}, seed, epsilon)

    def values(
        self, arrays: list[Any], forced: Arrays, seed: int = 0, epsilon: float = 0
    ) -> Arrays:
        feeds = self._feeds(arrays)
        if forced:
            forced = {key: numpy.asarray(y, self._dtypes[key]) for key, y in forced.items()}
            return replaying.run(self._replay(tuple(forced), epsilon), feeds, forced, seed, epsilon)
        found = replaying.arrays_in(files.results_in(self._model, self._folder, feeds))
        self._dtypes = {key: y.dtype.name for key, y in found.items()}
        return {key: found[key] for key in self.places if key in found}

    def script(self) -> list[str]:
        dtypes = {port.name: port.dtype for port in self.inputs}
        return [
            'os.environ["ORT_DISABLE_TELEMETRY"] = "1"',
            "import onnxruntime",
            'session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])',
            f"dtypes = {dtypes!r}",
            "feeds = {name: x.astype(dtypes[name]) for name, x in zip(dtypes, arrays)}",
            'results = [y for y in session.run(None, feeds) if hasattr(y, "dtype")]',
        ]


def create(path: str, factory: str) -> Side:
    return OnnxSide(path)
