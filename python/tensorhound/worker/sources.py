"""What the source of a user's own code shows of it."""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import linecache
from typing import Any


@functools.lru_cache(maxsize=32)
def parsed(path: str) -> tuple[str, ast.Module]:
    text = "".join(linecache.getlines(path))
    return text, ast.parse(text)


def strings_compared_with(name: str, target: Any) -> list[str]:
    """Anywhere in the target's file, since an option is often passed on to a helper."""
    found: list[str] = []
    with contextlib.suppress(TypeError, OSError, SyntaxError):  # there may be no source
        home = inspect.getmodule(getattr(target, "_init_fn", getattr(target, "__self__", target)))
        for node in ast.walk(parsed(inspect.getfile(home or target))[1]):
            if not isinstance(node, ast.Compare):
                continue
            if name in (getattr(node.left, "id", ""), getattr(node.left, "attr", "")):
                values = [vars(each).get("value") for each in ast.walk(node)]
                found += [value for value in values if isinstance(value, str)]
    return list(dict.fromkeys(found))


def modules_among(values: list[Any]) -> list[str]:
    """The names of these modules, and of those that the other values come from."""
    homes = (getattr(x, "__module__", None) or getattr(x, "__name__", "") for x in values)
    return list(dict.fromkeys(map(str, homes)))


def modules_named_by(target: Any) -> list[str]:
    """In a function's code, and in the helpers of its file that it names."""
    functions, values = [target] if inspect.isfunction(target) else [], []
    for function in functions:
        codes = [function.__code__]
        for code in codes:
            codes += filter(inspect.iscode, code.co_consts)
            values += [function.__globals__[x] for x in code.co_names if x in function.__globals__]
        for value in filter(inspect.isfunction, values):
            if value.__globals__ is function.__globals__ and value not in functions:
                functions.append(value)
    return modules_among(values)
