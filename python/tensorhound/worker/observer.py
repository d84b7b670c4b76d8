"""Runs one program in several modes, and hands the results to the engine to compare."""

from __future__ import annotations

import array
import functools
import linecache
import sys
import types
from typing import Any, Iterator

from . import channel, devices, libs, ways
from .decoding import decoder
from .runner import ERRNO, report_error

MOST_RESULTS = 1024
MOST_VARIABLES = 16


@functools.lru_cache(maxsize=4)
def _library_scope(adapter: libs.Adapter, setup: str) -> dict[str, Any]:
    scope: dict[str, Any] = {}
    found = ways.ways_in(adapter.way_files).values()
    imports_first = sorted(found, key=lambda way: not way["is_import"])
    source = "\n".join([setup, *(way["source"] for way in imports_first)])
    exec(compile(source, "<string>", "exec", dont_inherit=True), scope)  # as in a script
    return scope


@functools.lru_cache(maxsize=1)
def call_scope(adapter: libs.Adapter, setup: str, definitions: str, _types: str) -> Any:
    """Kept while the types are the same, and with it what was compiled for them."""
    # A module with a source, since some compilers read a function's text.
    module = sys.modules["_tensorhound_call"] = types.ModuleType("_tensorhound_call")
    path = module.__file__ = "/tensorhound/call.py"
    linecache.cache[path] = (len(definitions), None, definitions.splitlines(keepends=True), path)
    vars(module).update(_library_scope(adapter, setup))
    exec(compile(definitions, path, "exec", dont_inherit=True), vars(module))
    return vars(module)


@functools.lru_cache(maxsize=256)
def _code_of(mode: str) -> Any:
    return compile(mode, "<mode>", "eval")


def observe(memory: channel.SharedMemory, request: dict[str, Any], tensors: str) -> None:
    adapter = libs.named(request["observe"])
    decode = decoder(adapter, memory.elements_address)
    used = 0
    devices.start(adapter)
    for index, mode in enumerate(request["modes"]):
        memory.counters[channel.CURRENT_CALL] = index
        status = "unbuildable"
        try:
            scope = call_scope(adapter, request["setup"], request["definitions"], request["types"])
            inputs = scope["inputs"]() if request["is_model"] else decode(tensors)[0]
            status, ERRNO.value = "raised", 0
            results = scope["leaves"](eval(_code_of(mode), scope)(*inputs))
            status = "unbuildable"
            used = report_results(memory, index, _described(results, scope, MOST_RESULTS), used)
        except BaseException as error:
            report_error(memory, index, status, error, adapter)
    memory.counters[channel.CURRENT_CALL] = len(request["modes"])


def report_variables(memory: channel.SharedMemory, index: int, variables: dict[str, Any]) -> None:
    """What a script has computed, for comparing with another install."""
    scope = _library_scope(libs.preferred(), "")
    values = [value for name, value in sorted(variables.items()) if not name.startswith("__")]
    tensors = list(filter(scope["is_tensor"], values))
    values = [value for value in values if not hasattr(value, "__next__")]  # such as open files
    values += [getattr(tensor, "grad", None) for tensor in tensors]
    numeric = [leaf for leaf in scope["leaves"](values) if scope["describe"](leaf)[0]]
    report_results(memory, index, _described(numeric, scope, MOST_VARIABLES), 0)


def _described(results: list[Any], scope: dict[str, Any], most: int) -> Iterator[Any]:
    for result in results[:most]:
        text = result[:400].encode(errors="replace").decode() if type(result) is str else ""
        yield (*scope["describe"](result), type(result).__name__, text)
    if len(results) > most:
        yield "", [], None, f"sequence past its first {most} items", ""


def report_results(memory: channel.SharedMemory, index: int, results: Any, used: int) -> int:
    listed = []
    for dtype, shape, numbers, class_name, text in results:
        rounded = array.array("d", numbers or ())
        is_cut = dtype.endswith("int64") and max(map(abs, rounded), default=0) >= 2**53
        count = -1 if numbers is None else len(numbers)
        listed.append([dtype, shape, used, count, class_name, is_cut, text])
        if is_cut:
            rounded.extend([whole - int(near) for whole, near in zip(numbers, rounded)])
        used = memory.write_numbers(used, rounded)
    memory.add_reply([index, "results", "", listed])
    return used
