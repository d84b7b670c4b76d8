"""The inputs of PyTorch's own operator and module tests. They need the expecttest package."""

from __future__ import annotations

import importlib
from typing import Any, Iterator

import torch

from ... import names


def operator_infos(api: str) -> list[Any]:
    name = api.replace("torch.Tensor.", "", 1).replace("torch.", "", 1)
    name = name[:-1] if name.endswith("_") else name
    infos = importlib.import_module("torch.testing._internal.common_methods_invocations").op_db
    return [info for info in infos if name in (info.name, *(each.name for each in info.aliases))]


def usual_dtype(info: Any) -> Any:
    supported = info.supported_dtypes("cpu")
    usual = (torch.float32, torch.int64, torch.complex64, torch.float64, torch.bool)
    return next((dtype for dtype in usual if dtype in supported), None)


def stages_of(sample: Any) -> list[Any]:
    return [((sample.input, *sample.args), sample.kwargs)]


def samples_of(api: str) -> Iterator[Any]:
    target = names.resolve(api)
    if isinstance(target, type):
        yield from _module_samples(target)
        return
    for info in operator_infos(api):
        dtype = usual_dtype(info)
        yield from map(stages_of, info.sample_inputs("cpu", dtype) if dtype else ())


def _module_samples(module: type) -> Iterator[Any]:
    for info in importlib.import_module("torch.testing._internal.common_modules").module_db:
        if info.module_cls is not module:
            continue
        for sample in info.module_inputs_func(
            info, device="cpu", dtype=torch.float32, requires_grad=False, training=True
        ):
            if sample.forward_input is not None:
                stages = (sample.constructor_input, sample.forward_input)
                yield [(stage.args, stage.kwargs) for stage in stages]
