"""Lists what Inductor's rewrites look for, as Pattern in src/exec/introspection.h."""

from __future__ import annotations

import contextlib
import inspect
from typing import Any, Iterator

import torch
from torch._inductor import pattern_matcher
from torch._inductor.fx_passes import joint_graph, post_grad
from torch.overrides import TorchFunctionMode, resolve_name

from ... import names
from ...parameters import Encoder

# Where a graph's operator has another name than the API that makes it.
_APIS = {"convert_element_type": "to", "_to_copy": "to", "iota": "arange", "slice": "narrow"}


def patterns(encode: Encoder) -> list[dict[str, Any]]:
    joint_graph.lazy_init()
    found = {}
    for rewrite in getattr(pattern_matcher, "_known_precompiled_patterns", ()):
        fields: Any = rewrite if isinstance(rewrite, tuple) else list(vars(rewrite).values())
        function, examples, trace, scalars = fields[:4]
        name = getattr(function, "func", function).__name__
        if name not in found and trace is pattern_matcher.fwd_only:
            with contextlib.suppress(Exception):  # some need another device
                found[name] = _recorded(function, examples, scalars or {}, encode)
    chains = {tuple(_chain(entry.pattern, set())) for entry in _entries()}
    return [*found.values(), *({"apis": apis} for apis in sorted(chains) if apis and all(apis))]


class _Recorder(TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, inputs: list[Any], encode: Encoder) -> None:
        super().__init__()
        self.calls: list[dict[str, Any]] = []
        self._values = [(x, -1 - index) for index, x in enumerate(inputs)]
        self._encode = encode

    def _operand(self, value: Any) -> Any:
        if not isinstance(value, torch.Tensor):
            return self._encode(value)
        return {"value": next(number for known, number in self._values[::-1] if known is value)}

    def __torch_function__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        if isinstance(result, torch.Tensor):
            operands = [self._operand(each) for each in args]
            named = {name: self._operand(each) for name, each in (kwargs or {}).items()}
            self._values.append((result, len(self.calls)))
            api = _function_if_alike(resolve_name(function), args, kwargs or {})
            self.calls.append({"api": api, "args": operands, "kwargs": named})
        return result


def _function_if_alike(api: str, args: Any, kwargs: Any) -> str:
    """Users name torch.matmul, where an operator calls the method."""
    function = api.replace("torch.Tensor.", "torch.")
    with contextlib.suppress(Exception):
        if not api.endswith("_") and isinstance(
            names.resolve(function)(*args, **kwargs), torch.Tensor
        ):
            return function
    return api


def _recorded(function: Any, examples: Any, scalars: Any, encode: Encoder) -> dict[str, Any]:
    inputs = [(4 * torch.rand(x.shape) - 2).to(x.dtype) for x in examples]
    wanted = inspect.signature(function).parameters
    with _Recorder(inputs, encode) as recorder:
        function(*inputs, **{name: scalars[name] for name in scalars if name in wanted})
    apis = [call["api"] for call in recorder.calls]
    # Some are large, and only a few of their elements are needed to tell their range.
    recipes = [
        {"tensor": {**encode(x.flatten()[:64])["tensor"], "shape": list(x.shape)}} for x in inputs
    ]
    return {"apis": apis, "inputs": recipes, "calls": recorder.calls}


def _entries() -> Iterator[Any]:
    for module in (joint_graph, post_grad):
        for value in vars(module).values():
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, pattern_matcher.PatternMatcherPass):
                    yield from (entry for entries in each.patterns.values() for entry in entries)


def _chain(pattern: Any, seen: set[int]) -> Iterator[str]:
    """Its calls in the order in which they run. One that no API makes is an empty name."""
    if id(pattern) in seen:
        return
    seen.add(id(pattern))
    inner = pattern if isinstance(pattern, (list, tuple)) else getattr(pattern, "args", ())
    for each in (
        *inner,
        *getattr(pattern, "outputs", ()),
        *filter(None, [getattr(pattern, "pattern", None)]),
    ):
        yield from _chain(each, seen)
    if hasattr(pattern, "fns"):
        name = str(getattr(pattern.fns[0], "__name__", "")).partition(".")[0]
        homes = ("torch.", "torch.nn.functional.", "torch.Tensor.")
        yield next(filter(names.exists, (home + _APIS.get(name, name) for home in homes)), "")
