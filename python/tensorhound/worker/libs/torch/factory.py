"""What a user's factory returns, and the tensors in its inputs and its outputs."""

from __future__ import annotations

import collections.abc
import copy
import importlib
import types
from typing import Any, Callable, NamedTuple

import torch
from torch.utils._pytree import tree_leaves


class Made(NamedTuple):
    model: Any
    inputs: tuple[Any, Any]  # positional and named
    unpacking: str  # a line that sets model, args and kwargs from `made`
    results: list[Any] | None = None  # of a run on those inputs, unless it raises


def made_by(module: str, factory: str, prepare: Callable[[Any], Any], must_run: bool) -> Made:
    return made_from(lambda: getattr(importlib.import_module(module), factory)(), prepare, must_run)


def made_from(factory: Callable[[], Any], prepare: Callable[[Any], Any], must_run: bool) -> Made:
    """`prepare` gets the model before each trial run."""
    torch.manual_seed(0)
    made = factory()
    model, *given = made if isinstance(made, (tuple, list)) else (made,)
    if not isinstance(model, torch.nn.Module):
        raise TypeError(f"the factory returned {type(model).__name__}, and not an nn.Module")
    model.cpu()
    first = "made" if model is made else "made[0]"
    failures = []
    for reading in _readings(model, given):
        inputs = with_tensors(eval(reading, {"torch": torch, "made": made}), torch.Tensor.cpu)
        unpacking = f"model, (args, kwargs) = {first}.cpu(), ({reading})"
        prepare(model)
        try:
            with torch.no_grad():
                results = run(model, with_tensors(inputs, torch.clone))
        except Exception as error:
            failures.append((Made(model, inputs, unpacking), error))
        else:
            return Made(model, inputs, unpacking, results)
    if must_run:
        raise failures[0][1]
    return failures[0][0]


def _readings(model: Any, given: list[Any]) -> list[str]:
    """A list or a dict may hold the arguments, or be the only one."""
    if len(given) == 2:
        return ["tuple(made[1]), dict(made[2])"]
    if not given or given[0] is None:
        return [f"({_example_for(model)},), {{}}"]
    alone = "(made[1],), {}"
    if isinstance(given[0], collections.abc.Mapping):
        return ["(), dict(made[1])", alone]
    return ["tuple(made[1]), {}", alone] if isinstance(given[0], (list, tuple)) else [alone]


def _example_for(model: Any) -> str:
    for layer in model.modules():
        dtype = getattr(getattr(layer, "weight", None), "dtype", torch.float32)
        if hasattr(layer, "in_channels"):
            shape = [2, layer.in_channels, *[32] * len(layer.kernel_size)]
            return f"torch.randn({shape}, dtype={dtype})"
        if hasattr(layer, "in_features"):
            return f"torch.randn(2, {layer.in_features}, dtype={dtype})"
        if hasattr(layer, "num_embeddings"):
            return f"torch.randint({layer.num_embeddings}, (2, 8))"
    raise ValueError("its input cannot be guessed; have the factory return (module, inputs)")


def run(function: Any, inputs: Any) -> list[Any]:
    return tensors_in(function(*inputs[0], **inputs[1]))


def tensors_in(value: Any, seen: frozenset[int] = frozenset()) -> list[Any]:
    """First those in containers that PyTorch knows, and then those in objects such as caches."""
    leaves = tree_leaves(value)
    found = [leaf for leaf in leaves if isinstance(leaf, torch.Tensor)]
    for leaf in leaves:
        is_data = not isinstance(leaf, (torch.Tensor, types.ModuleType)) and not callable(leaf)
        if is_data and id(leaf) not in seen:
            items = [*leaf.values()] if isinstance(leaf, dict) else []
            items += [*leaf] if isinstance(leaf, (list, tuple)) else []
            found += tensors_in(items or getattr(leaf, "__dict__", {}), seen | {id(leaf)})
    return found


def distinct_tensors_in(value: Any) -> list[Any]:
    return list({id(x): x for x in tensors_in(value)}.values())


def with_tensors(value: Any, change: Callable[[Any], Any]) -> Any:
    """A deep copy, since a model may change the objects that it is given."""
    return copy.deepcopy(value, {id(x): change(x) for x in distinct_tensors_in(value)})


class Flat(torch.nn.Module):  # type: ignore[misc]
    """The model as a function from tensors to tensors, which is what exporters take."""

    def __init__(self, model: Any, inputs: Any, more: Callable[[], list[Any]] = list) -> None:
        super().__init__()
        self.model = model
        self._rebuild: Callable[[Any], Any] = lambda given: with_tensors(
            inputs, lambda _: next(given)
        )
        self._more = more

    def forward(self, *tensors: Any) -> tuple[Any, ...]:
        return (*run(self.model, self._rebuild(iter(tensors))), *self._more())
