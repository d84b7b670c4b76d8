"""An .onnx file as it is, run at each level of optimisation for `models --as-is`."""

from __future__ import annotations

import functools
import os
from typing import Any

import numpy
import onnx
import onnxruntime

from ...real_models import Trial, Values, variation_for
from ...ways.variation import varied
from . import files, importer, real_model_script

_OWN = "#own"  # after the name of a value, what its node computes from the tested run's values


class RealModel:
    """A value's key is its name."""

    def __init__(self, subject: dict[str, Any]) -> None:
        self._subject, self._folder = subject, os.path.dirname(subject["path"])
        self._session = functools.lru_cache(maxsize=1)(self._tested_session)
        self._replay = functools.lru_cache(maxsize=2)(self._trusted_session)
        self._kept = functools.lru_cache(maxsize=None)(self._kept_at)
        if "part" in subject:
            scope: dict[str, Any] = {"numpy": numpy, "onnx": onnx}
            exec("\n".join(real_model_script.definition_of(subject["part"])), scope)
            self._model, self._feeds, self._texts = scope["model"], [scope["feeds"]] * 3, [""] * 3
        else:
            self._model = files.loaded(subject["path"])
            nodes = sum(len(graph.node) for graph in files.graphs_in(self._model.graph))
            if nodes > subject["most_nodes"]:
                raise ValueError(f"it has {nodes} nodes, and the limit is {subject['most_nodes']}")
            feeds = files.Feeds(self._model, self._replay((), 0), subject["inputs"])
            self._feeds, self._texts = [feeds[at] for at in range(len(feeds.texts))], feeds.texts
        self._is_bold, self._later, self._calls_problem = variation_for(
            list(self._feeds[0].values()),
            1 if "part" in subject else subject["calls"],
            varied,
            lambda calls: [self._replay((), 0).run(None, self._named(each)) for each in calls[1:]],
        )
        results = files.results_in(self._model, self._folder, self._feeds[0])
        self._dtypes = {name: str(getattr(y, "dtype", "")) for name, y in results.items()}
        self._nodes = {name: node for node in self._model.graph.node for name in node.output}
        self._outputs = [each.name for each in self._model.graph.output]

    def facts(self) -> dict[str, Any]:
        return {
            "library": f"onnxruntime {onnxruntime.__version__}",
            "sizes": [next((list(x.shape) for x in feeds.values()), []) for feeds in self._feeds],
            "has_gradients": False,
            "installed": ["onnxruntime"],
            "has_inputs": bool(self._feeds[0]),
            "calls_problem": self._calls_problem,
        }

    def _named(self, arrays: list[Any]) -> dict[str, Any]:
        return dict(zip(self._feeds[0], arrays))

    def _calls(self, trial: Trial) -> list[dict[str, Any]]:
        return [self._feeds[trial["size"]], *map(self._named, self._later[1 : trial["calls"]])]

    def _reals(self) -> list[str]:
        return [
            name
            for name, node in self._nodes.items()
            if self._dtypes.get(name, "").startswith("float") and node.op_type != "Constant"
        ]

    def _kept_at(self, level: str) -> list[str]:
        """The values that are left after fusing, so that watching them undoes little of it."""
        # The last level's layouts rename nearly every value.
        graph = files.optimized(self._model, self._folder, level.replace("all", "extended"))
        left = {name for node in graph.node for name in node.output}
        return [name for name in self._reals() if name in left and name not in self._outputs]

    def _watched(self, trial: Trial) -> tuple[str, ...]:
        first = trial["first_watched"]
        return () if first < 0 else tuple(self._kept(self._level(trial))[first:])

    def _level(self, trial: Trial) -> str:
        return "unoptimized" if trial["kind"] == "device" else str(trial["mode"])

    def _tested_session(self, level: str, device: str, watched: tuple[str, ...]) -> Any:
        self._session.cache_clear()  # or two sessions would hold packed weights at once
        model = files.with_outputs(self._model, list(watched))
        return files.tested_session(model, self._folder, level, device)

    def tested(self, trial: Trial) -> Values:
        session = self._session(self._level(trial), trial["device"] or "cpu", self._watched(trial))
        return _joined([_arrays(files.run(session, feeds)) for feeds in self._calls(trial)])

    def _trusted_session(self, watched: tuple[str, ...], epsilon: float) -> Any:
        model = files.copy_of(self._model) if watched or epsilon else self._model
        graph, nodes = model.graph, []
        shaken = set(self._reals()) if epsilon else set()
        for node in graph.node if watched or epsilon else ():
            nodes.append(node)
            for at, name in enumerate(node.output):
                source = name + "#exact"
                if name in watched:
                    node.output[at], source = name + _OWN, name + "#tested"
                    code = onnx.helper.np_dtype_to_tensor_dtype(numpy.dtype(self._dtypes[name]))
                    graph.input.append(onnx.helper.make_tensor_value_info(source, code, None))
                    graph.output.add().name = name + _OWN
                elif name in shaken:
                    node.output[at] = source
                if name in shaken:
                    step = max(epsilon, float(numpy.finfo(self._dtypes[name]).eps))
                    nodes += _noise(source, name, self._dtypes[name], step, len(nodes))
                elif name in watched:
                    nodes.append(onnx.helper.make_node("Identity", [source], [name]))
        if nodes:
            del graph.node[:]
            graph.node.extend(nodes)
        return files.session_of(model, self._folder)

    def trusted(self, trial: Trial, tested: Values, seed: int, epsilon: float) -> Values:
        calls = self._calls(trial)
        return _joined([self._trusted_call(trial, x, tested, seed, epsilon) for x in calls])

    def _trusted_call(
        self, trial: Trial, given: dict[str, Any], tested: Values, seed: int, epsilon: float
    ) -> Values:
        watched, random = self._watched(trial), numpy.random.default_rng(seed)
        feeds = {name + "#tested": tested[name] for name in watched}
        for name, x in given.items():
            is_shaken = epsilon and x.dtype.kind == "f"
            noise = (
                random.uniform(-epsilon, epsilon, x.shape) * (x * 256 % 1 != 0) if is_shaken else 0
            )
            feeds[name] = numpy.asarray(x * (1 + noise), x.dtype) if is_shaken else x
        results = _arrays(files.run(self._replay(watched, epsilon), feeds))
        own = {name: results.pop(name + _OWN) for name in watched}
        return {**own, **results}

    def array(self, value: Any) -> tuple[str, Any]:
        return value.dtype.name, value

    def about(self, trial: Trial, key: Any) -> dict[str, Any]:
        call, key = key if isinstance(key, tuple) else (0, key)
        node, is_output = self._nodes.get(key) or onnx.NodeProto(), key in self._outputs
        found = {"call": call, "is_output": is_output, "is_tap": not is_output, "name": key}
        return {**found, "where": node.name or key, "layer": node.op_type}

    def listing(self, trial: Trial, key: Any) -> dict[str, Any]:
        listed = importer.Lister(self._model, self._folder, self._feeds[trial["size"]])
        return {"nodes": listed.nodes, "at": listed.places.get(key, -1)}

    def script(self, trial: Trial, key: Any) -> dict[str, Any]:
        key = key or (trial["calls"] - 1, self._outputs[0])
        call, name = key if isinstance(key, tuple) else (0, key)
        feeds, level = self._texts[trial["size"]], self._level(trial)
        later = (call + 1, self._is_bold) if call else None
        return real_model_script.script(self._subject, feeds, level, trial, name, later)


def _joined(calls: list[Values]) -> Values:
    return {(at, k) if at else k: y for at, each in enumerate(calls) for k, y in each.items()}


def _arrays(results: dict[str, Any]) -> Values:
    """Sequences, maps and strings are not compared."""
    return {k: y for k, y in results.items() if hasattr(y, "dtype") and y.dtype.kind in "biuf"}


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
