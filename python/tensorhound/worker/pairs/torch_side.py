"""A module from a factory, or an exported program."""

from __future__ import annotations

import collections
import contextlib
import inspect
import runpy
from typing import Any

import torch

from ..libs.torch.factory import distinct_tensors_in, made_from, run, with_tensors
from ..libs.torch.recording import mapped
from ..libs.torch.watching import Noise
from .side import Arrays, Place, Port, Side

_PACKED = ("torch.ao.nn.quantized", "torchao.")


def _array_of(y: Any) -> Any:
    y = y.detach().dequantize() if y.is_quantized else y.detach()
    return (y.float() if y.dtype == torch.bfloat16 else y).clone().numpy()


def _is_a_narrow_weight(x: Any) -> bool:
    """A mask is narrow too, but holds only 0 and 1."""
    is_narrow = isinstance(x, torch.Tensor) and x.dim() > 1 and x.element_size() < 4
    return is_narrow and bool((x.float() != x.bool()).any())


def _unflattened(path: str) -> Any:
    program = torch.export.load(path)
    return torch.export.unflatten(program), *program.example_inputs


class TorchSide(Side):
    def __init__(self, path: str, factory: str) -> None:
        self._factory = factory
        make = runpy.run_path(path).get(factory) if factory else lambda: _unflattened(path)
        if make is None:
            raise ValueError(f"it has no function {factory}")
        self._made = made_from(make, torch.nn.Module.eval, must_run=True)
        model, (args, kwargs) = self._made.model, self._made.inputs
        self._tensors = distinct_tensors_in(self._made.inputs)
        named = {**dict(zip(inspect.signature(model.forward).parameters, args)), **kwargs}
        names = {id(x): name for name, x in named.items()}
        self.inputs = [
            Port(names.get(id(x), f"input {at}"), str(x.dtype)[6:], (None,) * x.dim())
            for at, x in enumerate(self._tensors)
        ]
        self.library, self.places = f"torch {torch.__version__}", {}
        parts = [*model.modules(), *model.parameters()]
        is_packed = any(type(each).__module__.startswith(_PACKED) for each in parts)
        self.is_narrow = is_packed or any(map(_is_a_narrow_weight, model.state_dict().values()))

    def example(self) -> tuple[list[Any], list[str]]:
        array = "(x.float() if x.dtype == torch.bfloat16 else x).numpy(force=True)"
        lines = [*self._loading(), f"arrays = [{array} for x in tensors]"]
        return list(map(_array_of, self._tensors)), lines

    def outputs(self, arrays: list[Any], seed: int = 0, epsilon: float = 0) -> Arrays:
        given = iter(arrays)
        inputs = with_tensors(self._made.inputs, lambda x: torch.tensor(next(given), dtype=x.dtype))
        torch.manual_seed(0)
        with torch.no_grad(), Noise(seed, epsilon) if epsilon else contextlib.nullcontext():
            results = run(self._made.model, inputs)
        return {f"output {at}": _array_of(y) for at, y in enumerate(results)}

    def values(
        self, arrays: list[Any], forced: Arrays, seed: int = 0, epsilon: float = 0
    ) -> Arrays:
        values: Arrays = {}
        counts: Any = collections.Counter()
        modules = dict(self._made.model.named_modules())

        def tap(side: str, name: str, value: Any) -> Any:
            # What a module is given has been computed by the one around it.
            owner = name if side == "output" else name.rpartition(".")[0]
            layer = type(modules[owner]).__name__

            def through(_: Any, y: Any) -> Any:
                count = counts[side, name] = counts[side, name] + 1
                key = f"the {side} of {name or 'the model'}" + f" ({count})" * (count > 1)
                self.places[key], values[key] = Place(owner or layer, layer, (key,)), _array_of(y)
                is_forced = key in forced and y.is_floating_point()
                return torch.tensor(forced[key], dtype=y.dtype) if is_forced else y

            return mapped(value, through)

        with contextlib.ExitStack() as hooks:
            for name, module in modules.items():
                before = module.register_forward_pre_hook(lambda _, x, n=name: tap("input", n, x))
                after = module.register_forward_hook(lambda _, __, y, n=name: tap("output", n, y))
                hooks.callback(before.remove)
                hooks.callback(after.remove)
            self.outputs(arrays, seed, epsilon)
        return values

    def _loading(self) -> list[str]:
        if self._factory:
            made = ["torch.manual_seed(0)", f"made = runpy.run_path(path)[{self._factory!r}]()"]
            made += [self._made.unpacking, "model.eval()"]
        else:
            made = ["program = torch.export.load(path)"]
            made += ["model, (args, kwargs) = program.module(), program.example_inputs"]
        return [
            "import runpy, torch",
            "from torch.utils._pytree import tree_leaves, tree_map_only",
            *made,
            "tensors = [*dict.fromkeys(filter(torch.is_tensor, tree_leaves((args, kwargs))))]",
        ]

    def script(self) -> list[str]:
        return [
            *self._loading(),
            "given = {x: torch.tensor(array, dtype=x.dtype) for x, array in zip(tensors, arrays)}",
            "args, kwargs = tree_map_only(torch.Tensor, given.get, (args, kwargs))",
            "with torch.no_grad():",
            "    results = [*filter(torch.is_tensor, tree_leaves(model(*args, **kwargs)))]",
        ]


def create(path: str, factory: str) -> Side:
    return TorchSide(path, factory)
