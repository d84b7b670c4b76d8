"""Starts recording each library once the command has imported it. Nothing is imported before."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from typing import Any, Callable

_LIBRARIES = os.path.join(os.path.dirname(os.path.dirname(__file__)), "libs")
_waiting: dict[str, Callable[[], None]] = {}


class _Finder:
    def find_spec(self, name: str, *_: object) -> Any:
        then = _waiting.pop(name, None)
        if then is None:
            return None
        try:
            spec: Any = importlib.util.find_spec(name)
        finally:
            _waiting[name] = then  # some only look whether it is installed
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_go_on(module: object) -> None:
                run(module)
                if _waiting.pop(name, None):
                    then()

            spec.loader.exec_module = run_and_go_on
        return spec


def after_import(name: str, then: Callable[[], None]) -> None:
    if name in sys.modules:
        then()
    else:
        _waiting[name] = then


def _start(library: str) -> None:
    from .journal import JOURNAL

    try:
        importlib.import_module(f"..libs.{library}.workload", __package__).start()
    except Exception as error:  # the command must run as it would without us
        JOURNAL.note(f"this release of {library} cannot be recorded ({error!r}).")


def watch() -> None:
    sys.meta_path.insert(0, _Finder())
    for name in os.listdir(_LIBRARIES):
        if os.path.exists(os.path.join(_LIBRARIES, name, "workload.py")):
            after_import(name, lambda library=name: _start(library))  # type: ignore[misc]
