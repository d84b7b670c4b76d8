"""Exports a program, and hands it to a converter."""

import functools
import importlib
from typing import Any

import torch

from ...ways.common import leaves
from .ways import built, is_tensor


def with_layers_apart(call: Any, inputs: Any) -> Any:
    """The call, and the layers that it would build. No exporter can follow a constructor."""
    layers = torch.nn.ModuleList()
    if "built" not in call.__code__.co_names:
        return call, layers

    def with_builder(builder: Any) -> Any:
        return type(call)(call.__code__, {**call.__globals__, "built": builder})

    with_builder(lambda *how: layers.append(built(*how))[-1])(*map(torch.clone, inputs))
    return with_builder(lambda *_: layers[0]), layers


def exported_from(call: Any, free: Any, fixed: Any, shapes: str) -> Any:
    """The program, and its results with None for each tensor."""
    call, layers = with_layers_apart(call, [*free, *fixed])
    others: Any = []

    def forward(self: Any, *xs: Any) -> Any:
        # A converted model does not write to its inputs.
        results = leaves(call(*map(torch.clone, [*xs, *self.buffers(recurse=False)])))
        others[:] = [None if is_tensor(y) else [y] for y in results]
        return [y for y in results if is_tensor(y)]

    module = type("Call", (torch.nn.Module,), {"forward": forward, "__module__": "__main__"})()
    module.layers = layers
    for index, x in enumerate(fixed):
        module.register_buffer(f"constant{index}", x)
    axes = tuple(dict.fromkeys(range(x.dim()), torch.export.Dim.AUTO) for x in free)
    sizes = (axes,) if free and shapes != "static" else None
    program = torch.export.export(module, tuple(free), dynamic_shapes=sizes, strict=False)
    if None not in others or any(isinstance(y[0], torch.SymInt) for y in others if y):
        raise NotImplementedError("only tensors are converted")
    return program, others


@functools.lru_cache(maxsize=1)
def from_export(call: Any, lower: Any, stage: str, shapes: str, option: str) -> Any:
    """`lower` makes a function of tensors from an exported program, up to a stage."""
    last: Any = {}

    def run(*inputs: Any) -> Any:
        xs = [x.detach().clone(memory_format=torch.contiguous_format) for x in inputs]
        count = {"constants": 0, "weights": 1}.get(option, len(xs))
        key = repr([[(x.dtype, x.shape) for x in xs], [x.tolist() for x in xs[count:]]])
        if last.get("key") != key:
            program, others = exported_from(call, xs[:count], xs[count:], shapes)
            function = program.module() if stage == "export" else lower(program, stage)
            last.update(key=key, function=function, others=others)
        results = iter(last["function"](*xs[:count]))
        return [y[0] if y else torch.as_tensor(next(results)).clone() for y in last["others"]]

    return run


def by_added_converter(program: Any, name: str) -> Any:
    entry_points = importlib.import_module("importlib.metadata").entry_points
    (entry,) = entry_points(group="tensorhound.converters", name=name)
    return entry.load()(program)


def through_added(call: Any, stage: str, shapes: str, option: str) -> Any:
    return from_export(call, by_added_converter, stage, shapes, option)
