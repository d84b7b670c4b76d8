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
from . import files, importer, real_model_script, replaying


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

    def _kept_at(self, level: str) -> list[str]:
        """The values that are left after fusing, so that watching them undoes little of it."""
        # The last level's layouts rename nearly every value.
        graph = files.optimized(self._model, self._folder, level.replace("all", "extended"))
        left = {name for node in graph.node for name in node.output}
        return [
            name
            for name in replaying.reals_in(self._model, self._dtypes)
            if name in left and name not in self._outputs
        ]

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
        return _joined(
            [replaying.arrays_in(files.run(session, feeds)) for feeds in self._calls(trial)]
        )

    def _trusted_session(self, watched: tuple[str, ...], epsilon: float) -> Any:
        dtypes = self._dtypes if watched or epsilon else {}
        return files.session_of(
            replaying.replaying(self._model, dtypes, watched, epsilon), self._folder
        )

    def trusted(self, trial: Trial, tested: Values, seed: int, epsilon: float) -> Values:
        watched = self._watched(trial)
        session, forced = self._replay(watched, epsilon), {name: tested[name] for name in watched}
        return _joined(
            [replaying.run(session, x, forced, seed, epsilon) for x in self._calls(trial)]
        )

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
