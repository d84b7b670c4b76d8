"""Tells the engine where an error comes from, as ErrorOrigin in src/exec/outcome.h.

A library's refusals.json lists its "gaps", its "derivatives" that it refuses on purpose, and the
helpers by which a user's code states its "limits". Each may have "classes" of exceptions, the
"functions" that raise, and "checks". A check is given by its sentence, since native code leaves no
frame and raises one class for nearly everything.
"""

from __future__ import annotations

import dis
import fnmatch
import functools
import json
import linecache
import os
import re
import sys
from types import ModuleType, TracebackType
from typing import Any, Iterator

from . import converters, libs, manifests

_RAISE = dis.opmap["RAISE_VARARGS"]
_OURS = ("", "_tensorhound_call", "_tensorhound_worker")  # ways run in a scope without a name


def origin_of(error: BaseException, adapter: libs.Adapter) -> str:
    """Either "gap", "own check" or "other"."""
    tables = [adapter.refusals(), *map(_table_of, _loaded_libraries())]
    tables += [
        each.get("refusals", {})
        for each in converters.described().values()
        if all(package in sys.modules for package in each.get("packages", ()))
    ]
    for each in _with_causes(error):
        if isinstance(each, NotImplementedError) or _is_listed(each, tables, "gaps"):
            return "gap"
    is_own = _is_raised_by_the_tested_code(error) or _is_listed(error, tables, "derivatives")
    is_own = is_own or any(_is_a_limit(each, tables) for each in _with_causes(error))
    # Native code leaves no frame, so what it raises straight into a call may well be a check.
    if tables[0].get("has_native_checks") and (steps := _steps_of(error)):
        is_own = is_own or _package_at(steps[-1]) == "_tensorhound_call"
    return "own check" if is_own else "other"


def _is_a_limit(error: BaseException, tables: list[Any]) -> bool:
    """Stated by the user's own code: in any of its files, through a helper, or in an extension."""
    steps = _steps_of(error)
    if not steps or _is_listed(error, tables, "limits"):
        return bool(steps)
    frame = steps[-1].tb_frame
    if _is_a_raise(steps[-1]):
        is_ours = _package_at(steps[-1]) in _OURS or _is_in_a_library(steps[-1])
        return not is_ours and not _is_installed(frame.f_code.co_filename)
    words = re.findall(r"\w+", linecache.getline(frame.f_code.co_filename, steps[-1].tb_lineno))
    if _module_at(steps[-1]) == "torch._ops":
        return not str(frame.f_locals.get("self")).startswith("aten.")
    scopes = frame.f_globals, frame.f_locals, getattr(frame.f_locals.get("self"), "__dict__", {})
    named = [scope.get(word) for word in words for scope in scopes]
    files = [str(vars(each).get("__file__")) for each in named if isinstance(each, ModuleType)]
    return any(file.endswith(".so") and not _is_installed(file) for file in files)


def _is_installed(file: str) -> bool:
    return "-packages" in file or file.startswith(("<", os.path.dirname(os.__file__)))


def _loaded_libraries() -> list[str]:
    """A model may pass through several."""
    return [name for name, x in manifests.built_in().items() if x["packages"][0] in sys.modules]


@functools.lru_cache(maxsize=None)
def _table_of(library: str) -> Any:
    path = os.path.join(manifests.FOLDER, library, "refusals.json")
    if not os.path.exists(path):
        return {}
    with open(path, encoding="utf-8") as file:
        return json.load(file)


def _with_causes(error: Any) -> Iterator[BaseException]:
    """Compilers wrap an error in their own, often `from None`."""
    seen = set()
    while isinstance(error, BaseException) and id(error) not in seen:
        seen.add(id(error))
        yield error
        hidden = error.__context__ if error.__suppress_context__ else None
        error = getattr(error, "inner_exception", None) or error.__cause__ or hidden


def _steps_of(error: BaseException) -> list[TracebackType]:
    steps, step = [], error.__traceback__
    while step:
        steps.append(step)
        step = step.tb_next
    return steps


def _module_at(step: TracebackType) -> str:
    return str(step.tb_frame.f_globals.get("__name__", ""))


def _package_at(step: TracebackType) -> str:
    return _module_at(step).partition(".")[0]


def _is_in_a_library(step: TracebackType) -> bool:
    package, built_in = _package_at(step), manifests.built_in().values()
    return libs.is_library(package) or any(package in each["packages"] for each in built_in)


def _is_a_raise(step: TracebackType) -> bool:
    """A `raise` or an `assert`, and not some operation that went wrong."""
    return step.tb_frame.f_code.co_code[step.tb_lasti] == _RAISE


def _is_raised_by_the_tested_code(error: BaseException) -> bool:
    """Or by a way. What another package raises is about the arguments that this code gave it."""
    steps = _steps_of(error)
    if not steps or not _is_a_raise(steps[-1]):
        return False
    outside = [_package_at(step) for step in steps if not _is_in_a_library(step)]
    tested = [package for package in outside if package not in (*_OURS, "contextlib")][:1]
    return _package_at(steps[-1]) in (*_OURS, *tested)


def _is_listed(error: BaseException, tables: list[Any], topic: str) -> bool:
    classes = [f"{kind.__module__}.{kind.__name__}" for kind in type(error).__mro__]
    last = next(reversed(_steps_of(error)), None)
    function, message = "", str(error)
    if last and _is_a_raise(last):
        function = f"{_module_at(last)}:{last.tb_frame.f_code.co_name}"
        # Other code does not become a library's check by quoting one.
        message = message if _is_in_a_library(last) else ""
    return any(
        any(name in classes for name in listed.get("classes", ()))
        or any(fnmatch.fnmatchcase(function, name) for name in listed.get("functions", ()))
        or any(re.search(sentence, message) for sentence in listed.get("checks", ()))
        for listed in (table.get(topic, {}) for table in tables)
    )
