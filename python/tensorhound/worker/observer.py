"""Runs programs in several modes, and hands the results to the engine to compare."""

from __future__ import annotations

import array
import functools
import linecache
import sys
import types
from time import perf_counter_ns
from typing import Any, Iterator

from . import channel, devices, libs, ways
from .decoding import input_reader, read_json
from .runner import ERRNO, report_error

MOST_RESULTS = 1024
MOST_VARIABLES = 16
MOST_NUMBERS_OF_A_BATCH = 2**18  # so that they stay in the processor's caches
MODULE, PATH = "_tensorhound_call", "/tensorhound/call.py"


@functools.lru_cache(maxsize=4)
def _library_scope(adapter: libs.Adapter, setup: str) -> dict[str, Any]:
    scope: dict[str, Any] = {}
    exec(setup, scope)
    exec(ways.code_of(adapter.way_files), scope)
    return scope


def _module_of(adapter: libs.Adapter, setup: str, definitions: str, _types: str) -> Any:
    """With its source, since some compilers read a function's text."""
    module = sys.modules[MODULE] = types.ModuleType(MODULE)
    module.__file__ = PATH
    vars(module).update(_library_scope(adapter, setup))
    exec(compile(definitions, PATH, "exec", dont_inherit=True), vars(module))
    return module, (len(definitions), None, definitions.splitlines(keepends=True), PATH)


# What was compiled for a program lasts as long as its module. Single calls have caches of their
# own, so that they can run between two runs of a pack.
_last_program = functools.lru_cache(maxsize=1)(_module_of)
_last_compiled_call = functools.lru_cache(maxsize=1)(_module_of)
_recent_calls = functools.lru_cache(maxsize=512)(_module_of)


def call_scope(
    adapter: libs.Adapter, setup: str, definitions: str, kind: str = "", input_types: str = ""
) -> Any:
    of_calls = _last_compiled_call if input_types else _recent_calls
    cache = of_calls if kind == "call" else _last_program
    module, linecache.cache[PATH] = cache(adapter, setup, definitions, input_types)
    sys.modules[MODULE] = module
    return vars(module)


@functools.lru_cache(maxsize=256)
def _code_of(mode: str) -> Any:
    return compile(mode, "<mode>", "eval")


def observe(memory: channel.SharedMemory, request: dict[str, Any], lines: list[str]) -> None:
    adapter = libs.named(request["observe"])
    read_inputs, counters = input_reader(adapter, memory.elements_address), memory.counters
    index, used, make_inputs = 0, 0, read_inputs("[]")
    devices.start(adapter)
    for line, tensors in zip(lines[::2], lines[1::2]):
        if used > MOST_NUMBERS_OF_A_BATCH:
            break
        definitions, kind, input_types, modes = read_json(line)
        make_inputs, scope = read_inputs(tensors) if tensors else make_inputs, None
        for mode in modes:
            counters[channel.CURRENT_CALL] = index
            status, start = "unbuildable", perf_counter_ns()
            try:
                scope = scope or call_scope(
                    adapter, request["setup"], definitions, kind, input_types
                )
                inputs = scope["inputs"]() if kind == "model" else make_inputs()
                status, ERRNO.value = "raised", 0
                result = eval(_code_of(mode), scope)(*inputs)
                results = [result] if scope["is_tensor"](result) else scope["leaves"](result)
                status = "raised" if adapter.is_lazy else "unbuildable"
                used = _report(memory, index, results, adapter, scope, used, start)
            except BaseException as error:
                report_error(memory, index, status, error, adapter)
            # Freed now, so that damage to these buffers is pinned on this run.
            inputs = result = results = None
            index += 1
    counters[channel.CURRENT_CALL] = index


def _report(
    memory: channel.SharedMemory,
    index: int,
    results: Any,
    adapter: libs.Adapter,
    scope: Any,
    used: int,
    start: int,
) -> int:
    """Plain tensors go as their bytes, which is many times as fast as reading their numbers."""
    listed, end = [], used
    for result in results:
        stored = adapter.stored(result) if len(results) <= MOST_RESULTS else None
        if stored is None:
            return report_results(
                memory, index, _described(results, scope, MOST_RESULTS), used, start
            )
        dtype, shape, content, _ = stored
        listed.append(f'["{dtype}",{shape},{end},{len(content)},"{type(result).__name__}"]')
        end = memory.write_bytes(end, content)
    memory.add_json_reply(
        f'[{index},"tensors","",[{",".join(listed)}],{perf_counter_ns() - start}]'
    )
    return end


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


def report_results(
    memory: channel.SharedMemory, index: int, results: Any, used: int, start: int = 0
) -> int:
    listed = []
    for dtype, shape, numbers, class_name, text in results:
        rounded = array.array("d", numbers or ())
        is_cut = dtype.endswith("int64") and max(map(abs, rounded), default=0) >= 2**53
        count = -1 if numbers is None else len(numbers)
        listed.append([dtype, shape, used, count, class_name, is_cut, text])
        if is_cut:
            rounded.extend([whole - int(near) for whole, near in zip(numbers, rounded)])
        used = memory.write_numbers(used, rounded)
    memory.add_reply([index, "results", "", listed, start and perf_counter_ns() - start])
    return used
