"""The native program, kept running beside this process. src/cli/module_server.cc is its end."""

from __future__ import annotations

import atexit
import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any


class Error(RuntimeError):
    """The API is unknown, has no rules, or could not be reached. The message says what to do."""


def find_program() -> str:
    package = Path(__file__).resolve().parent
    for path in (package / "native/bin/tensorhound", package.parents[1] / "build/bin/tensorhound"):
        if path.exists():
            return str(path)
    raise Error("the tensorhound program is not built. Run `pip install .` in its checkout.")


class _Engine:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._setting: object = None
        atexit.register(self._stop)

    def ask(self, request: dict[str, Any]) -> tuple[dict[str, Any], bytes]:
        """The reply, and the tensors' bytes that follow it."""
        with self._lock:
            process = self._running()
            assert process.stdin is not None
            assert process.stdout is not None
            try:
                process.stdin.write(json.dumps(request).encode() + b"\n")
                process.stdin.flush()
                reply = json.loads(process.stdout.readline())
                elements = process.stdout.read(reply.get("bytes", 0))
            except (OSError, ValueError) as error:
                self._stop()
                raise Error("tensorhound ended; its message is on standard error") from error
            except BaseException:
                self._stop()  # or the next request would get this one's reply
                raise
        if "error" in reply:
            raise Error(reply["error"])
        return reply, elements

    def _running(self) -> subprocess.Popen[bytes]:
        """Its workers must import what this process would, and a forked copy needs its own."""
        command = [find_program(), "module-server", "--python", sys.executable]
        command += ["--workspace", os.environ.get("TENSORHOUND_WORKSPACE", ".tensorhound")]
        for flag, variable in (
            ("--import", "TENSORHOUND_IMPORT"),
            ("--rules", "TENSORHOUND_RULES"),
        ):
            for value in filter(None, os.environ.get(variable, "").split(os.pathsep)):
                command += [flag, value]
        search_path = os.pathsep.join(map(os.path.abspath, sys.path))
        setting = (os.getpid(), command, search_path)
        if self._process is None or setting != self._setting:
            self._stop()
            self._setting = setting
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, "PYTHONPATH": search_path},
            )
        return self._process

    def _stop(self) -> None:
        process, self._process = self._process, None
        # In a forked copy, poll() finds that the engine is no child, and leaves it alone.
        if process is not None and process.poll() is None:
            process.kill()
            process.communicate()


ask = _Engine().ask
