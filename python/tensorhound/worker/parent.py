"""The fork parent: imports the library once, then forks and watches one child at a time.

It never runs an operator, because a child forked after one can hang in the library's thread pool.
"""

from __future__ import annotations

import contextlib
import ctypes
import gc
import importlib
import json
import os
import select
import signal
import sys
import time
import warnings
from typing import Any, NoReturn

from . import channel, coverage, devices, libs, names
from .child import Child

LATE_SETTINGS = "TENSORHOUND_WORKER_SETTINGS"


def serve() -> None:
    warnings.simplefilter("ignore")
    imports_late = LATE_SETTINGS in os.environ
    settings = json.loads(os.environ[LATE_SETTINGS]) if imports_late else channel.receive_control()
    devices.choose(settings)
    memory = channel.SharedMemory(settings["offsets"])
    agent = ctypes.CDLL(settings["agent"])
    for folder in settings["folders"]:
        names.search_last(folder)
    gc.disable()  # collecting takes a third of an import's time, and frees next to nothing
    if not imports_late:
        _import_libraries(settings)
        has_driver = settings["device"] and devices.has_started_a_driver()
        if has_driver or not libs.survive_a_fork():
            _start_again_without_imports(settings)
    problem = coverage.cover_native_code(agent, memory, settings) if settings["covers"] else ""
    gc.freeze()  # a collection in a child would copy every page that holds an object
    gc.enable()

    child_ended, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(wakeup)
    has_sanitizer = hasattr(ctypes.CDLL(None), "__asan_init")
    channel.send_control({"ready": True, "coverage_problem": problem, "asan": has_sanitizer})
    while True:
        order = channel.receive_control()
        if "import" in order:
            _import_ahead([] if imports_late else order["import"])
            agent.tensorhound_cover_new_objects()
            agent.tensorhound_rearm(0)
            channel.send_control({"imported": True})
        if "fork" not in order:
            continue
        agent.tensorhound_settle()
        pid = os.fork()
        if pid == 0:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for descriptor in (channel.CONTROL, child_ended, wakeup):
                os.close(descriptor)
            if imports_late:
                _import_libraries(settings)
            Child(memory, agent, settings).serve()
        channel.send_control({"ended": _watch(pid, child_ended)})


def _start_again_without_imports(settings: dict[str, Any]) -> NoReturn:
    """Each child then imports the library for itself."""
    os.closerange(channel.MEMORY + 1, os.sysconf("SC_OPEN_MAX"))
    os.environ[LATE_SETTINGS] = json.dumps({**settings, "covers": False})
    os.execv(sys.executable, [sys.executable, *sys.argv])


def _import_libraries(settings: dict[str, Any]) -> None:
    own = [name for name in settings["imports"] + settings["targets"] if not libs.is_library(name)]
    if own and not settings["device"]:
        os.environ.setdefault("TRITON_INTERPRET", "1")  # read as a kernel is defined
    for name in settings["imports"]:
        try:
            importlib.import_module(name)
        except Exception as error:
            channel.send_control({"cannot_import": name, "error": names.explain(error)})
            os._exit(0)
    _import_ahead(settings["targets"])
    libs.load_all(settings["purpose"], settings["targets"])
    for name in settings["preloads"] if settings["purpose"] in libs.COMPILING_PURPOSES else ():
        with contextlib.suppress(Exception):  # the first conversion says what is missing
            importlib.import_module(name)


def _import_ahead(dotted_names: list[str]) -> None:
    for name in dotted_names:
        with contextlib.suppress(Exception):  # a child meets the error again and reports it
            names.resolve(name)
        if name.rpartition(".")[0] in sys.modules:  # its name may be shadowed in its package
            with contextlib.suppress(Exception):
                importlib.import_module(name)


def _watch(pid: int, child_ended: int) -> int:
    """Return the child's wait status. Kill it first if the engine asks."""
    while not _has_ended(pid):
        ready, _, _ = select.select([channel.CONTROL, child_ended], [], [], 0.2)
        if child_ended in ready:
            os.read(child_ended, 4096)
        if channel.CONTROL in ready:
            if channel.receive_control().get("wants_stack"):
                _ask_for_stack(pid)
            os.kill(pid, signal.SIGKILL)
    # Not yet reaped, so the id is still the child's, and the group holds what it started.
    with contextlib.suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
    status = os.waitpid(pid, 0)[1]
    while select.select([channel.DOORBELL], [], [], 0)[0] and os.read(channel.DOORBELL, 16):
        pass  # a request that the child never read is not for the next one
    return status


def _has_ended(pid: int) -> bool:
    return os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def _ask_for_stack(pid: int) -> None:
    os.kill(pid, signal.SIGXCPU)
    give_up = time.monotonic() + 0.3
    while time.monotonic() < give_up and not _has_ended(pid):
        time.sleep(0.005)
