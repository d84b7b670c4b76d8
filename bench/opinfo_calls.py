"""PyTorch's own test inputs, for the benchmark programs to run in a worker."""

from __future__ import annotations

import contextlib
import ctypes
import importlib
import itertools
import random
from typing import Any

import torch

# In the worker's parent, so that no child pays for them.
importlib.import_module("torch.testing._internal.common_methods_invocations")
importlib.import_module("torch.testing._internal.common_modules")
samples = importlib.import_module("_tensorhound_worker.libs.torch.samples")

MOST_CALLS = 40


def some(calls: Any) -> list[Any]:
    found = list(itertools.islice(calls, 10 * MOST_CALLS))
    return random.sample(found, min(MOST_CALLS, len(found)))


def valid(api: str) -> list[Any]:
    """In the usual dtype, and for operators in one more that they support."""
    random.seed(api)
    torch.manual_seed(0)
    calls = some(samples.samples_of(api))
    for info in samples.operator_infos(api):
        others = sorted(info.supported_dtypes("cpu") - {samples.usual_dtype(info)}, key=str)
        if others:
            calls += some(map(samples.stages_of, info.sample_inputs("cpu", random.choice(others))))
    return calls


def invalid(api: str) -> list[Any]:
    return [
        samples.stages_of(error.sample_input)
        for info in samples.operator_infos(api)
        if info.error_inputs_func is not None
        for error in info.error_inputs("cpu")
    ]


def run_all(api: str, agent: str) -> None:
    """Every sample in every supported dtype, with making them left out of the coverage."""
    calls = [
        (info, sample)
        for info in samples.operator_infos(api)
        for dtype in info.supported_dtypes("cpu")
        for sample in info.sample_inputs("cpu", dtype)
    ]
    ctypes.CDLL(agent).tensorhound_rearm()
    for info, sample in calls:
        with contextlib.suppress(Exception):
            info.op(sample.input, *sample.args, **sample.kwargs)


def nothing(x: torch.Tensor) -> None:
    """Calls of this reach only the code that builds their tensors."""
