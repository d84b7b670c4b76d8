"""An .onnx file, the inputs that it runs on, and the values inside it."""

from __future__ import annotations

import itertools
import os
import tempfile
from typing import Any, Iterator

import numpy
import onnx

from ...given_inputs import given_in
from .session_ways import options_at, session_on

_LENGTHS = (32, 64, 224, 8, 1)  # tried in turn for the free axes after the first


def loaded(path: str) -> Any:
    """Weights in other files stay there, where ONNX Runtime maps them into memory."""
    return onnx.load(path, load_external_data=False)


def copy_of(model: Any) -> Any:
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    return copy


def graphs_in(graph: Any) -> Iterator[Any]:
    """It, and the bodies of its control flow."""
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from graphs_in(attribute.g)


def array_of(tensor: Any, folder: str) -> Any:
    if not onnx.external_data_helper.uses_external_data(tensor):
        return onnx.numpy_helper.to_array(tensor)
    place = onnx.external_data_helper.ExternalDataInfo(tensor)
    dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type)
    path = os.path.join(folder, place.location)
    return numpy.memmap(path, dtype, "r", place.offset or 0, tuple(tensor.dims))


def _options_for(folder: str, level: str) -> Any:
    options = options_at(level)
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", folder)
    return options


def tested_session(model: Any, folder: str, level: str, device: str) -> Any:
    return session_on(device, model.SerializeToString(), _options_for(folder, level))


def session_of(model: Any, folder: str) -> Any:
    """Without optimisations. Packing a mapped weight would give each session its own copy."""
    options = _options_for(folder, "unoptimized")
    if any(map(onnx.external_data_helper.uses_external_data, model.graph.initializer)):
        options.add_session_config_entry("session.disable_prepacking", "1")
    return session_on("cpu", model.SerializeToString(), options)


def optimized(model: Any, folder: str, level: str) -> Any:
    """The graph that is left at that level, without its weights."""
    options = _options_for(folder, level)
    options.add_session_config_entry("session.disable_prepacking", "1")
    options.add_session_config_entry("session.optimized_model_external_initializers_file_name", "w")
    with tempfile.TemporaryDirectory() as scratch:
        os.symlink(os.devnull, os.path.join(scratch, "w"))
        options.optimized_model_filepath = path = os.path.join(scratch, "model.onnx")
        session_on("cpu", model.SerializeToString(), options)
        return loaded(path).graph


def with_outputs(model: Any, names: list[str]) -> Any:
    model = copy_of(model)
    present = {each.name for each in model.graph.output}
    model.graph.output.extend(onnx.ValueInfoProto(name=x) for x in names if x not in present)
    return model


def run(session: Any, feeds: dict[str, Any]) -> dict[str, Any]:
    return dict(zip((each.name for each in session.get_outputs()), session.run(None, feeds)))


def results_in(model: Any, folder: str, feeds: dict[str, Any]) -> dict[str, Any]:
    """Of every node, by name."""
    names = [name for node in model.graph.node for name in node.output if name]
    return run(session_of(with_outputs(model, names), folder), feeds)


def inputs_of(model: Any) -> list[Any]:
    fixed = {each.name for each in model.graph.initializer}
    return [each for each in model.graph.input if each.name not in fixed]


class Feeds:
    """Inputs of several sizes that a model accepts. Each set is Python that a script can hold."""

    def __init__(self, model: Any, session: Any, given: str = "") -> None:
        self._model, self._session = model, session
        self._given: Any = given_in(given, [x.name for x in inputs_of(model)]) if given else {}
        self._has_names = isinstance(self._given, dict)
        self._errors: list[Exception] = []
        # The second axis of an image may be free too, and still has to be its channels.
        guesses = itertools.product((0, 3, 1), _LENGTHS)
        first = next((x for x in guesses if self._works(self._spelled(*x, 0, 0))), None)
        if first is None:
            advice = "" if given else "; give it inputs with --inputs FILE.npz"
            raise ValueError(f"it does not run ({str(self._errors[0])[:250]}){advice}")
        self.texts = [self._spelled(*first, 0, 0)]
        for rows, columns in ((1, 3), (1, 32), (0, 3), (0, 32), (1, 0)):
            texts = [self._spelled(*first, times * rows, times * columns) for times in (1, 2)]
            if texts[0] != self.texts[0] and self._works(texts[0]):
                self.texts += [texts[0], *filter(self._works, texts[1:])]
                break

    def __getitem__(self, size: int) -> dict[str, Any]:
        return self._made(self.texts[size])

    def _made(self, text: str) -> dict[str, Any]:
        scope = {"numpy": numpy, "random": numpy.random.default_rng(0), "given": self._given}
        return dict(eval(text, scope))

    def _works(self, text: str) -> bool:
        try:
            self._session.run(None, self._made(text))
        except Exception as error:
            self._errors.append(error)
            return False
        return True

    def _spelled(self, channels: int, length: int, rows: int, columns: int) -> str:
        items = []
        for each in inputs_of(self._model):
            axes = each.type.tensor_type.shape.dim
            given = self._given.get(each.name) if self._has_names else self._given
            shape = [2, *[length] * len(axes)][: len(axes)] if given is None else list(given.shape)
            for at, axis in enumerate(axes[: len(shape)]):
                if axis.dim_value > 0:
                    shape[at] = axis.dim_value if given is None else shape[at]
                elif channels and at == 1 and len(axes) > 2 and given is None:
                    shape[at] = channels
                else:
                    shape[at] += columns if at else rows
            value = f"numpy.resize(given{f'[{each.name!r}]' * self._has_names}, {shape})"
            items.append(f"{each.name!r}: {self._drawn(each, shape) if given is None else value}")
        return "{" + ", ".join(items) + "}"

    def _drawn(self, info: Any, shape: list[int]) -> str:
        dtype = onnx.helper.tensor_dtype_to_np_dtype(info.type.tensor_type.elem_type)
        if dtype.kind == "f":
            return f"random.uniform(-1, 1, {shape}).astype({dtype.name!r})"
        graph = self._model.graph
        rows = {each.name: each.dims[0] for each in graph.initializer if each.dims}
        tables = [
            rows[node.input[0]]
            for node in graph.node
            if node.op_type == "Gather" and node.input[1] == info.name and node.input[0] in rows
        ]
        if tables:
            return f"random.integers({min(tables)}, size={shape}).astype({dtype.name!r})"
        return f"numpy.ones({shape}, {dtype.name!r})"  # such as a mask, or a count
