"""Names the operators that are not PyTorch's, and the modules that a worker imports for them."""

from __future__ import annotations

import ast
import functools
import inspect
import os
import re
import sys
from types import CodeType, FrameType
from typing import Any

import torch

_OPERATOR_TYPES = (torch._ops.OpOverload, torch._ops.OpOverloadPacket)
_first_steps: dict[CodeType, int] = {}


def name_of(function: Any) -> str:
    """Empty unless it is in torch.ops."""
    if not isinstance(function, _OPERATOR_TYPES):
        return ""
    name = str(getattr(function, "overloadpacket", function))
    return "" if name.startswith(("profiler.", "c10d.", "inductor.")) else "torch.ops." + name


@functools.lru_cache(maxsize=None)
def importable(module: str) -> dict[str, str]:
    """The fields `import` and `folder` of a recorded call. Empty where importing would not do."""
    file = os.path.abspath(getattr(sys.modules.get(module), "__file__", None) or "")
    if not os.path.isfile(file):
        return {}
    if module == "__main__":
        with open(file, "rb") as stream:
            statements = ast.parse(stream.read()).body
        # Without such a guard, importing the script would run it.
        if not any(isinstance(x, ast.If) and "__main__" in ast.dump(x.test) for x in statements):
            return {}
        module = os.path.splitext(os.path.basename(file))[0]
    if not all(map(str.isidentifier, module.split("."))):
        return {}
    folder = os.path.dirname(file)
    for _ in range(module.count(".") + file.endswith("__init__.py")):
        folder = os.path.dirname(folder)
    is_installed = folder.endswith("-packages")
    return {"import": module, **({} if is_installed else {"folder": folder})}


def module_of_operator(function: Any, caller: FrameType) -> str:
    """The one that has defined it, as far as PyTorch knows that, or else the one that calls it."""
    name = getattr(function, "overloadpacket", function)._qualified_op_name
    defined = getattr(sys.modules.get("torch._library.custom_ops"), "OPDEFS", {}).get(name)
    if defined:
        return str(defined._init_fn.__module__)
    files = re.findall(r"registered at (.+?\.py):\d+", torch._C._dispatch_dump(name))
    for module, loaded in list(sys.modules.items()) if files else ():
        if vars(loaded).get("__file__") in files and not module.startswith("torch."):
            return module
    while caller.f_back and caller.f_globals.get("__name__", "").startswith("torch."):
        caller = caller.f_back
    return str(caller.f_globals.get("__name__"))


@functools.lru_cache(maxsize=1)
def _functions_by_forward(_count: int) -> dict[CodeType, Any]:
    kinds = torch.autograd.Function.__subclasses__()
    for kind in kinds:  # it grows
        kinds += kind.__subclasses__()
    own = [kind for kind in kinds if not kind.__module__.startswith("torch.")]
    codes = (getattr(inspect.unwrap(kind.forward), "__code__", None) for kind in own)
    return {code: kind for code, kind in zip(codes, own) if code}


def function_around(caller: FrameType) -> tuple[Any, list[Any], FrameType] | None:
    """The autograd.Function whose `forward` is running, with its arguments and its caller."""
    kinds = _functions_by_forward(len(torch.autograd.Function.__subclasses__()))
    frame = caller
    while frame.f_back and frame.f_code not in kinds:
        frame = frame.f_back
    # Later on, its parameters may hold other values.
    if not frame.f_back or _first_steps.setdefault(frame.f_code, frame.f_lasti) != frame.f_lasti:
        return None
    names, rest, _, values = inspect.getargvalues(frame)
    given = [*(values[name] for name in names), *(values[rest] if rest else ())]
    args = [each for each in given if not isinstance(each, torch.autograd.function.FunctionCtx)]
    return kinds[frame.f_code], args, frame.f_back
