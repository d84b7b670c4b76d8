"""What a model keeps from one call to the next: buffers, weights, caches and counters."""

from __future__ import annotations

import collections
import logging
import types
from typing import Any, Iterator, NamedTuple

import torch

_OF_EVERY_MODULE = frozenset(vars(torch.nn.Module()))
_DEEPEST = 6
_MOST_BYTES_OF_STEADY_WEIGHTS = 256 << 20


class Entry(NamedTuple):
    path: str  # Python that reads it, given `model`, `args` and `kwargs`
    value: Any
    module: str | None = None  # the name of its owner
    is_registered: bool = False  # as a buffer or a weight


def _is_dense(x: Any) -> bool:
    return x.layout == torch.strided and not (x.is_meta or x.is_nested or x.is_quantized)


def _members(value: Any) -> Any:
    """The container that holds what is inside the value, or None."""
    if isinstance(value, (dict, list, tuple, collections.deque)):
        return value
    is_data = not isinstance(value, (torch.Tensor, types.ModuleType, logging.Logger))
    return getattr(value, "__dict__", None) if is_data and not callable(value) else None


def _walk(path: str, value: Any, seen: set[int], depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Tensors, containers, and attributes that are whole numbers."""
    members = _members(value)
    if isinstance(value, (torch.Tensor, int)):
        yield path, value
    elif members is not None and id(members) not in seen and depth < _DEEPEST:
        seen.add(id(members))
        yield path, members
        for key, item in list(members.items() if isinstance(members, dict) else enumerate(members)):
            if members is not value:
                yield from _walk(f"{path}.{key}", item, seen, depth + 1)
            elif not isinstance(item, (int, float, str)):
                yield from _walk(f"{path}[{key!r}]", item, seen, depth + 1)


def _own_attributes(module: Any) -> dict[str, Any]:
    return {key: value for key, value in vars(module).items() if key not in _OF_EVERY_MODULE}


def _entries_of(model: Any) -> Iterator[Entry]:
    seen: set[int] = set()
    for name, module in model.named_modules():
        root = f"model.get_submodule({name!r})" if name else "model"
        for key, x in [*module.named_buffers("", False), *module.named_parameters("", False)]:
            path = f"{root}.{key}" if key.isidentifier() else f"getattr({root}, {key!r})"
            yield Entry(path, x, name, True)
        for key, value in _own_attributes(module).items():
            for path, item in _walk(f"{root}.{key}", value, seen):
                if not isinstance(item, torch.nn.Parameter):
                    yield Entry(path, item, name)


def entries_in(inputs: Any) -> list[Entry]:
    seen: set[int] = set()
    found = [*_walk("args", inputs[0], seen), *_walk("kwargs", inputs[1], seen)]
    return _numbers_among(Entry(path, value) for path, value in found)


def _numbers_among(entries: Any) -> list[Entry]:
    return [
        each
        for each in entries
        if (isinstance(each.value, int) and abs(each.value) < 2**63)
        or (isinstance(each.value, torch.Tensor) and _is_dense(each.value))
    ]


def copy_of(value: Any) -> Any:
    return torch.as_tensor(value).detach().clone()


def is_same(value: Any, saved: Any) -> bool:
    x = torch.as_tensor(value).detach()
    if (x.shape, x.dtype, x.device) != (saved.shape, saved.dtype, saved.device):
        return False
    return bool(torch.equal(x, saved) or ((x == saved) | ((x != x) & (saved != saved))).all())


class State:
    """A model as it is now. It goes by values, since not every write raises a tensor's version."""

    def __init__(self, model: Any) -> None:
        self._model = model
        entries = list(_entries_of(model))
        self._attributes = [(module, _own_attributes(module)) for module in model.modules()]
        containers = [each.value for each in entries]
        containers += [x for each in model.modules() for x in (each._buffers, each._parameters)]
        self._containers = [
            (x, dict(x) if isinstance(x, dict) else list(x))
            for x in containers
            if isinstance(x, (dict, list, collections.deque))
        ]
        self._entries = {each.path: each for each in _numbers_among(entries)}
        self.saved = {path: copy_of(each.value) for path, each in self._entries.items()}

    def changes(self) -> list[Entry]:
        return [
            each
            for each in _numbers_among(_entries_of(self._model))
            if each.path not in self._entries
            or (each.path in self.saved and not is_same(each.value, self.saved[each.path]))
        ]

    def forget_steady_weights(self, written: set[str]) -> None:
        """Of a large model, whose weights would otherwise be held twice."""
        steady = [
            path
            for path, each in self._entries.items()
            if isinstance(each.value, torch.nn.Parameter) and path not in written
        ]
        if sum(self.saved[path].nbytes for path in steady) > _MOST_BYTES_OF_STEADY_WEIGHTS:
            for path in steady:
                del self.saved[path]

    def restore(self) -> None:
        for module, attributes in self._attributes:
            for key in _own_attributes(module).keys() - attributes.keys():
                del vars(module)[key]
            vars(module).update(attributes)
        for container, items in self._containers:
            now, then = ([*x.values()] if isinstance(x, dict) else x for x in (container, items))
            if len(now) != len(then) or any(x is not y for x, y in zip(now, then)):
                container.clear()
                (container.update if isinstance(container, dict) else container.extend)(items)
        for path, saved in self.saved.items():
            x = self._entries[path].value
            if not isinstance(x, torch.Tensor) or is_same(x, saved):
                continue
            if x.grad_fn is not None:  # it was written from a result, whose graph is gone
                x.detach_()
            if x.shape == saved.shape:
                x.detach().copy_(saved)
            else:
                x.data = saved.clone()
