"""Runs a user's own model for `models --as-is` and `compare`.

src/exec/real_model.h is the other end. Each library that has such models defines a `RealModel` in
its real_model.py, and so does the folder pairs.
"""

from __future__ import annotations

import functools
import importlib
import json
from typing import Any, Callable, Dict, Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from . import channel, devices, libs, names
from .figures import figures_of
from .observer import report_results
from .runner import report_error

TESTED, TRUSTED, PLACES = range(3)
_MOST_SAMPLED = 1_500_000  # of all values together
_CHUNKS = 32

Trial = Dict[str, Any]
Values = Dict[Any, Any]


class RealModel(Protocol):
    """The key of a value of a later call, or of state, is a pair: the call's number, and a name."""

    def facts(self) -> dict[str, Any]: ...
    def tested(self, trial: Trial) -> Values: ...
    def trusted(self, trial: Trial, tested: Values, seed: int, epsilon: float) -> Values:
        """Each watched value is computed from the tested run's earlier ones."""

    def about(self, trial: Trial, key: Any) -> dict[str, Any]: ...
    def array(self, value: Any) -> tuple[str, Any]:
        """The name of its dtype, and its elements in NumPy."""

    def listing(self, trial: Trial, key: Any) -> dict[str, Any]: ...
    def script(self, trial: Trial, key: Any) -> dict[str, Any]: ...


# What the last comparison has left for the questions that follow it.
_last: dict[str, Any] = {}


def _opened(subject: str) -> RealModel:
    fields = json.loads(subject)
    package = "pairs" if "tested" in fields else f"libs.{fields['framework']}"
    module = importlib.import_module(f".{package}.real_model", __package__)
    model: RealModel = module.RealModel(fields)
    return model


# Apart, so that the many parts which are cut out of a model do not push its weights out.
_whole, _part = (functools.lru_cache(maxsize=1)(_opened) for _ in range(2))


def answer(memory: channel.SharedMemory, request: dict[str, Any]) -> dict[str, Any]:
    subject, trial, task = request["real_model"], request.get("trial", {}), request["task"]
    memory.counters[channel.CURRENT_CALL] = TRUSTED
    model = (_part if "part" in subject else _whole)(json.dumps(subject))
    if task == "open":
        modules = [names.resolve(name) and name for name in request["modules"]]
        folders = map(names.added_folder_holding, modules)
        return {**model.facts(), "folders": sorted({*filter(None, folders)})}
    if task == "compare":
        devices.start(libs.preferred())
        return _compare(memory, model, trial)
    if task == "shake":
        noisy = model.trusted(trial, _last["got"], request["seed"], request["epsilon"])
        report_results(memory, TRUSTED, [_shown(model, noisy, key) for key in _last["places"]], 0)
        return {}
    key = json.loads(request["key"])
    key = tuple(key) if isinstance(key, list) else key
    return model.listing(trial, key) if task == "list" else model.script(trial, key)


def _compare(memory: channel.SharedMemory, model: RealModel, trial: Trial) -> dict[str, Any]:
    _last.clear()
    memory.counters[channel.CURRENT_CALL] = TESTED
    try:
        got = _last["got"] = model.tested(trial)
    except Exception as error:
        report_error(memory, TESTED, "raised", innermost(error), libs.preferred())
        return {}
    memory.counters[channel.CURRENT_CALL] = TRUSTED
    want = model.trusted(trial, got, 0, 0)
    keys = report_pairs(memory, model, got, want)
    values = [{"key": json.dumps(key), **model.about(trial, key)} for key in keys]
    for key, value in zip(keys, values):
        if trial["kind"] == "pair" or (value.get("is_output") and trial["first_watched"] < 0):
            value["figures"] = figures_of(model.array(got[key])[1], model.array(want[key])[1])
    return {"values": values}


def variation_for(
    tensors: list[Any], calls: int, change: Callable[..., Any], attempt: Callable[[Any], Any]
) -> tuple[bool, list[list[Any]], str]:
    """Whether the model needs bold changes to get new values, the tensors of each call, and why
    there are no later calls. `attempt` makes all the calls, and may raise."""
    problem = "no new values could be made from its inputs"
    for is_bold in (False, True):
        try:
            later = [[change(x, call, is_bold) for x in tensors] for call in range(1, calls)]
            sets = [tensors, *later]
            is_new = (any(map(_differ, *pair)) for pair in zip(sets, later))
            if not tensors or all(is_new):
                attempt(sets)
                return is_bold, sets, ""
        except Exception as error:
            problem = f"it raises when it is called again with new values ({names.explain(error)})"
    return False, [tensors], problem


def _differ(x: Any, y: Any) -> bool:
    return x is not y and bool(((x != y) & (x == x)).any())


def innermost(error: BaseException) -> BaseException:
    """Compilers and exporters wrap an error in pages of advice."""
    cause = getattr(error, "inner_exception", None) or error.__cause__
    return innermost(cause) if cause else error


def report_pairs(memory: channel.SharedMemory, model: Any, got: Values, want: Values) -> list[Any]:
    """Shows the engine some elements of each value that both sides have, and gives their keys."""
    keys = [key for key in want if key in got]
    even = min(512, _MOST_SAMPLED // max(1, len(keys)))
    _last["places"] = {
        key: _telling_places(model.array(got[key])[1], model.array(want[key])[1], even)
        for key in keys
    }
    used = report_results(memory, TESTED, [_shown(model, got, key) for key in keys], 0)
    used = report_results(memory, TRUSTED, [_shown(model, want, key) for key in keys], used)
    places: list[Any] = [("int64", [], _last["places"][key][1].tolist(), "", "") for key in keys]
    report_results(memory, PLACES, places, used)
    return keys


def _telling_places(got: Any, want: Any, even: int) -> tuple[Any, Any]:
    """The shape, and in it an even sample, and in each chunk the elements that differ most."""
    if got.shape != want.shape or want.size <= even + 2 * _CHUNKS:
        return want.shape, np.arange(min(want.size, even + 2 * _CHUNKS))
    places = list(range(0, want.size, want.size // even | 1))
    if np.array_equal(got, want):
        return want.shape, np.array(places)
    one, other = (x.reshape(-1).astype(np.result_type(want, "f4"), copy=False) for x in (got, want))
    with np.errstate(all="ignore"):
        errors, sizes = abs(one - other), abs(other)
        if np.isnan(errors.max()):
            errors[(one == other) | ((one != one) & (other != other))] = 0
        # Of one length, so that all are searched at once. They may overlap by an element.
        length = -(-want.size // _CHUNKS)
        starts = np.linspace(0, want.size - length, _CHUNKS).astype(int)
        errors, sizes = (sliding_window_view(x, length)[starts] for x in (errors, sizes))
        sizes += np.median(sizes[:, :: length // 64 + 1], axis=1, keepdims=True)
        shares = errors / np.fmax(sizes, 1e-30, out=sizes)
    places += [*(starts + errors.argmax(1)), *(starts + shares.argmax(1))]
    return want.shape, np.unique(places)


def _shown(model: RealModel, values: Values, key: Any) -> tuple[Any, ...]:
    if key not in values:
        return "", [], None, "", ""
    dtype, array = model.array(values[key])
    shape, places = _last["places"][key]
    if array.shape != shape:
        return dtype, array.shape, None, "", ""
    numbers = array.flat[places]
    numbers = numbers.view(numbers.real.dtype) if numbers.dtype.kind == "c" else numbers
    return dtype, array.shape, numbers.tolist(), "", ""
