"""A model after torch.export, and after that in ONNX Runtime, with its taps as further outputs."""

from __future__ import annotations

import functools
import importlib
from typing import Any, Callable

import numpy
import torch

from . import watching
from .factory import Flat, distinct_tensors_in

_MOST_BYTES_OF_AN_INLINE_WEIGHT = 1 << 16


class Exported:
    def __init__(self, program: Any, numbers: list[int]) -> None:
        self.program, self.numbers = program, numbers
        self._module = functools.lru_cache(maxsize=1)(program.module)

    def results(self, mode: str, tensors: list[Any]) -> list[Any]:
        return list(self._module()(*tensors))

    def function(self, mode: str) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            results = self.results(mode, distinct_tensors_in((args, kwargs)))
            count = len(results) - len(self.numbers)
            for number, y in zip(self.numbers, results[count:]):
                watching.seen[number] = y
                if y.requires_grad:
                    y.register_hook(functools.partial(watching.seen.__setitem__, -1 - number))
            return results[:count]

        return call


class InOnnx(Exported):
    def __init__(self, exported: Exported) -> None:
        super().__init__(exported.program, exported.numbers)
        self._onnx = torch.onnx.export(self.program, dynamo=True, verbose=False, optimize=False)
        self._unoptimized = _with_weights_apart(self._onnx.model)
        self._optimized = functools.lru_cache(maxsize=1)(self._optimize)
        self._session = functools.lru_cache(maxsize=1)(self._session_at)

    def _optimize(self) -> tuple[bytes, dict[str, Any]]:
        """As the exporter does by default."""
        self._onnx.optimize()
        return _with_weights_apart(self._onnx.model)

    def _session_at(self, level: str) -> Any:
        sessions = importlib.import_module("..onnx.session_ways", __package__)
        graph, weights = self._unoptimized if level == "unoptimized" else self._optimized()
        options = sessions.options_at(level)
        options.add_external_initializers(list(weights), list(weights.values()))
        return sessions.session_on("cpu", graph, options)

    def results(self, mode: str, tensors: list[Any]) -> list[Any]:
        session = self._session(mode)
        given = dict(zip(self.program.graph_signature.user_inputs, tensors))
        feeds = {each.name: given[each.name].numpy() for each in session.get_inputs()}
        return [torch.from_numpy(y) for y in session.run(None, feeds)]


def _with_weights_apart(model: Any) -> tuple[bytes, dict[str, Any]]:
    """They stay in memory, since a graph holds at most 2 GiB, and a worker's files are limited."""
    ir = importlib.import_module("onnxscript").ir
    wrap = importlib.import_module("onnxruntime").OrtValue.ortvalue_from_numpy_with_onnx_type
    large = [
        (each, each.const_value)
        for each in model.graph.initializers.values()
        if each.const_value.nbytes > _MOST_BYTES_OF_AN_INLINE_WEIGHT
    ]
    for each, x in large:
        each.const_value = ir.ExternalTensor(
            "weights", 0, x.nbytes, x.dtype, shape=x.shape, name=each.name
        )
    graph = ir.to_proto(model).SerializeToString()
    for each, x in large:
        each.const_value = x
    return graph, {
        each.name: wrap(numpy.ascontiguousarray(x.numpy()), int(x.dtype)) for each, x in large
    }


def exported(model: Any, examples: list[Any], watch: Callable[[Any], Any]) -> Exported:
    """The axes in which the examples differ stay free, if the model allows that."""
    kept: dict[int, Any] = {}

    def through(y: Any, number: int) -> Any:
        kept[number] = y.clone()
        return kept[number].clone()  # a later layer may write to it

    tensors, others = distinct_tensors_in(examples[0]), distinct_tensors_in(examples[-1])
    flat = Flat(model, examples[0], lambda: list(kept.values()))
    try:
        free = [
            {at: torch.export.Dim.AUTO for at, size in enumerate(x.shape) if size != y.shape[at]}
            for x, y in zip(tensors, others)
        ]
        with watch(through):
            shapes = (tuple(free),) if any(free) else None
            program = torch.export.export(flat, tuple(tensors), dynamic_shapes=shapes, strict=False)
        if any(free):
            with torch.no_grad():
                program.module()(*others)
    except Exception:
        if len(examples) == 1:
            raise
        return exported(model, examples[1:], watch)
    return Exported(program, list(kept))
