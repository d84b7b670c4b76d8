"""Finds the modules of a model that draw random numbers, as dropout does in training."""

from __future__ import annotations

import functools
from typing import Any

import torch

from .factory import run


def random_layers_of(model: Any, inputs: Any) -> list[str]:
    stack, found, last = [""], {}, [torch.get_rng_state()]

    def note() -> None:
        now = torch.get_rng_state()
        if not torch.equal(now, last[0]):
            found[stack[-1]], last[0] = True, now

    def enter(name: str, *_: Any) -> None:
        note()
        stack.append(name)

    def leave(*_: Any) -> None:
        note()
        stack.pop()

    hooks = []
    for name, module in model.named_modules():
        if not isinstance(module, torch.jit.ScriptModule):
            hooks.append(module.register_forward_pre_hook(functools.partial(enter, name)))
            hooks.append(module.register_forward_hook(leave, always_call=True))
    try:
        with torch.no_grad():
            run(model, inputs)
        note()
    finally:
        for hook in hooks:
            hook.remove()
    return list(found)
