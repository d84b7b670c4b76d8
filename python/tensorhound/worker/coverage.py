"""Says which code is the library's, and reports the lines of its Python part as they first run."""

from __future__ import annotations

import ctypes
import glob
import os
import sys
import threading
from types import CodeType, FrameType
from typing import Any

from . import channel, libs, names

_SYSTEM_FOLDERS = ("/usr/lib", "/usr/lib64", "/usr/local/lib", "/lib", "/lib64")


def own_paths(settings: dict[str, Any]) -> tuple[str, ...]:
    """The folders, or single files, of the packages under test."""
    paths = set()
    for name in (*settings["targets"], *settings["imports"]):
        module = sys.modules.get(names.package_of(name))
        folders = [os.path.realpath(each) + os.sep for each in getattr(module, "__path__", ())]
        file = getattr(module, "__file__", None)
        paths.update(folders or ([os.path.realpath(file)] if file else []))
    return tuple(sorted(paths))


def cover_native_code(
    agent: ctypes.CDLL, memory: channel.SharedMemory, settings: dict[str, Any]
) -> str:
    """Return why that cannot be done, or nothing."""
    # The agent, and the libraries that an installation keeps beside it.
    choices = [f"-{glob.escape(os.path.dirname(os.path.realpath(settings['agent'])))}/*"]
    choices += libs.native_objects()
    choices += [f"+{glob.escape(path)}*" for path in own_paths(settings)]
    # What lies outside the system and the interpreter is the user's: an extension, built anywhere.
    installed = {*_SYSTEM_FOLDERS, sys.prefix, sys.base_prefix}
    choices += [f"-{glob.escape(os.path.realpath(folder))}/*" for folder in installed]
    choices += ["-*/site-packages/*", "+*"]
    agent.tensorhound_cover.restype = ctypes.c_char_p
    problem = agent.tensorhound_cover(
        ctypes.c_void_p(memory.coverage_log_address),
        ctypes.c_void_p(memory.address),
        os.fsencode("\n".join(choices)),
    )
    return str((problem or b"").decode())


class LineWatch:
    """From Python 3.12 on, a line costs only the first time. Before that, tracing slows every line
    down, so fuzzing switches it on for a sample of the calls."""

    def __init__(self, agent: ctypes.CDLL, paths: tuple[str, ...]) -> None:
        self._agent = agent
        self._paths = paths
        self._script = ""
        self._script_lines_left = 0
        self._own_files: dict[str, bytes] = {}
        self._seen: set[tuple[bytes, int]] = set()
        self._monitoring = getattr(sys, "monitoring", None)
        if self._monitoring:
            tool, event = self._monitoring.COVERAGE_ID, self._monitoring.events.LINE
            self._monitoring.use_tool_id(tool, "tensorhound")
            self._monitoring.register_callback(tool, event, self._on_line)
            self._monitoring.set_events(tool, event)

    def trace(self, is_on: bool) -> None:
        if not self._monitoring:
            sys.settrace(self._on_call if is_on else None)
            threading.settrace(self._on_call if is_on else None)

    def restart(self, script: str) -> None:
        """Report every line anew, and those of this script each time that they run."""
        self._script, self._script_lines_left = script, 20_000
        self._own_files[script] = os.fsencode(script)
        self._seen.clear()
        if self._monitoring:
            self._monitoring.restart_events()
        self.trace(True)

    def _own_path(self, code: CodeType) -> bytes:
        name = code.co_filename
        if name not in self._own_files:
            path = os.path.realpath(name)
            is_own = path.startswith(self._paths) and not name.startswith("<")
            self._own_files[name] = os.fsencode(path) if is_own else b""
        return self._own_files[name]

    def _on_line(self, code: CodeType, line: int) -> Any:
        path = self._own_path(code)
        if code.co_filename == self._script and self._script_lines_left > 0:
            self._script_lines_left -= 1
            self._agent.tensorhound_cover_new_objects()
            self._agent.tensorhound_log_line(path, line, code.co_firstlineno)
            return None
        if path and (path, line) not in self._seen:
            self._seen.add((path, line))
            self._agent.tensorhound_log_line(path, line, code.co_firstlineno)
        return self._monitoring and self._monitoring.DISABLE

    def _on_call(self, frame: FrameType, event: str, _: object) -> Any:
        if event == "line":
            self._on_line(frame.f_code, frame.f_lineno)
        return self._on_call if event != "call" or self._own_path(frame.f_code) else None
