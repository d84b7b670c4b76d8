"""Cuts short, or takes a part out of, whatever a script gives to torch.compile."""

from __future__ import annotations

import contextlib
import sys
from typing import Any, Iterator
from unittest.mock import patch

import sympy
import torch
import torch._dynamo
import torch._inductor.config
from torch._subclasses.fake_tensor import FakeTensorMode

from .bisection_ways import in_order_of_blame, parts_switched

NO_COMPILER = "no compiler"
STAGES = (NO_COMPILER, "eager", "aot_eager", "aot_eager_decomp_partition", "inductor")


def _forget_results() -> None:
    """Code whose result is remembered would not run again, and so seem to have no part."""
    torch._dynamo.reset()
    sympy.core.cache.clear_cache()
    getattr(FakeTensorMode, "cache", {}).clear()


def _restore_settings(stack: contextlib.ExitStack) -> None:
    stack.callback(torch.set_default_dtype, torch.get_default_dtype())
    stack.callback(torch.set_grad_enabled, torch.is_grad_enabled())
    if hasattr(torch.compiler, "set_stance"):
        stack.callback(torch.compiler.set_stance, "default")
    for config in (torch._dynamo.config, torch._inductor.config):
        stack.callback(config.load_config, config.get_config_copy())


@contextlib.contextmanager
def switched(stage: str, off: str, found: dict[str, Any]) -> Iterator[None]:
    used: dict[str, None] = {}
    compile_whole = torch.compile

    def is_on(part: str, acts: bool = True) -> bool:
        used.update({part: None} if acts else {})
        return part != off

    def compile_part(function: Any = None, **options: Any) -> Any:
        backend = options.get("backend") or "inductor"
        # Dynamo comes before any other back end.
        stages = STAGES[: STAGES.index(backend) + 1 if backend in STAGES else 2]
        found["stages"] = max(found["stages"], stages, key=len)
        if stage == NO_COMPILER:
            return function or (lambda later: later)
        if stage in stages and stage != backend:
            options = {**options, "backend": stage, "mode": None, "options": None}
        return compile_whole(function, **options)

    found["stages"] = ()
    _forget_results()
    with contextlib.ExitStack() as stack:
        _restore_settings(stack)
        stack.enter_context(patch.object(torch, "compile", compile_part))
        if "torch._inductor.graph" in sys.modules:
            with contextlib.suppress(ImportError, AttributeError):  # older releases have no parts
                stack.enter_context(parts_switched(is_on))
        yield
    found["parts"] = in_order_of_blame(used) if found["stages"] == STAGES else []
