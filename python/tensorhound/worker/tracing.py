"""Runs whole scripts and pytest suites, each with a coverage spectrum of its own."""

from __future__ import annotations

import contextlib
import ctypes
import importlib
import json
import linecache
import os
import random
import sys
import traceback
import types
from typing import Any, Iterator

from . import channel, libs, observer
from .coverage import LineWatch
from .runner import report_error


def _switched(adapter: libs.Adapter, switch: list[str] | None, found: dict[str, Any]) -> Any:
    if switch is None:
        return contextlib.nullcontext()
    stage, off = switch
    return adapter.switched_compiler(stage, off, found)


class Tracer:
    def __init__(
        self, memory: channel.SharedMemory, agent: ctypes.CDLL, lines: LineWatch | None
    ) -> None:
        self._memory = memory
        self._agent = agent
        self._lines = lines
        self._rearmed = 0

    def follow_lines(self, is_on: bool) -> None:
        if self._lines:
            self._lines.trace(is_on)

    def start(self, index: int, script: str = "") -> None:
        self._agent.tensorhound_cover_new_objects()
        self._rearmed = self._agent.tensorhound_rearm(self._rearmed)
        if self._lines:
            self._lines.restart(script)
        self._memory.counters[channel.CURRENT_CALL] = index

    def stop(self) -> None:
        self._memory.counters[channel.CURRENT_CALL] = -1
        self.follow_lines(False)

    def run_scripts(self, request: dict[str, Any], lines: list[str]) -> None:
        path = request["trace"]
        sys.argv = [path]
        sys.path.insert(0, os.path.dirname(path))
        before, adapter = set(sys.modules), libs.preferred()
        found: dict[str, Any] = {}
        for index, source in enumerate(map(json.loads, lines)):
            main = sys.modules["__main__"] = types.ModuleType("__main__")
            main.__file__ = path
            linecache.cache[path] = (len(source), None, source.splitlines(keepends=True), path)
            random.seed(request["seed"])
            libs.seed_all(request["seed"])
            adapter.forget_compiled()
            with _switched(adapter, request["switch"], found), self._spectrum(index, path):
                exec(compile(source, path, "exec", dont_inherit=True), vars(main))
            if request["wants_values"]:
                with contextlib.suppress(Exception):
                    observer.report_variables(self._memory, index, vars(main))
        imported = [name for name in sys.modules if name not in before]
        self._memory.add_reply({"imported": imported, "compiles": adapter.has_compiled(), **found})

    @contextlib.contextmanager
    def _spectrum(self, index: int, path: str) -> Iterator[None]:
        self.start(index, path)
        try:
            yield
        except BaseException as error:
            self.stop()
            if not isinstance(error, SystemExit) or error.code not in (0, None):
                self._report(index, error)
        self.stop()

    def _report(self, index: int, error: BaseException) -> None:
        cause = libs.preferred().cause_of(error)
        walk = list(traceback.walk_tb(error.__traceback__))[::-1]
        if cause is not error:
            walk = list(traceback.walk_tb(cause.__traceback__))[::-1] + walk
        frames = [[os.path.realpath(frame.f_code.co_filename), line] for frame, line in walk]
        self._memory.add_reply([index, "frames", "", frames[:64]])
        report_error(self._memory, index, "raised", error, libs.preferred())

    def run_pytest(self, request: dict[str, Any]) -> dict[str, Any]:
        """Only a test's own body counts, and not its fixtures or its collection."""
        pytest = importlib.import_module("pytest")
        tracer, numbers = self, iter(range(request["most"]))

        class Plugin:
            def pytest_collection_modifyitems(self, items: list[Any]) -> None:
                random.Random(request["seed"]).shuffle(items)
                del items[request["most"] :]

            def pytest_runtest_call(self) -> Iterator[None]:
                index = next(numbers)
                tracer.start(index)
                outcome: Any = yield
                tracer.stop()
                if outcome.excinfo:
                    tracer._report(index, outcome.excinfo[1])

        pytest.hookimpl(hookwrapper=True)(Plugin.pytest_runtest_call)
        status = pytest.main([request["pytest"], "-q", "-p", "no:cacheprovider"], [Plugin()])
        return {"status": int(status)}
