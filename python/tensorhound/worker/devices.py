"""What a worker must know of the device that it uses, such as a GPU."""

from __future__ import annotations

import contextlib
import os
import stat
from typing import Any

from . import channel, libs

RETIRED_STATUS = 75  # as in src/exec/worker.cc

_current: dict[str, Any] = {"name": "", "has_inputs": False, "has_worked": None}


def choose(settings: dict[str, Any]) -> None:
    _current.update(name=settings["device"], has_inputs=settings["has_inputs_on_device"])


def of_inputs() -> str:
    """Empty where tensors are made on the CPU."""
    return str(_current["name"]) if _current["has_inputs"] else ""


def has_started_a_driver() -> bool:
    """A driver keeps its device's file open, and does not work in a forked process."""
    for descriptor in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):  # the listing's own is closed by now
            path = os.readlink("/proc/self/fd/" + descriptor)
            is_ordinary = path.endswith(("/null", "random"))
            if stat.S_ISCHR(os.fstat(int(descriptor)).st_mode) and not is_ordinary:
                return True
    return False


def _works(adapter: libs.Adapter) -> bool:
    try:
        adapter.try_device(_current["name"])
    except Exception:
        return False
    return True


def start(adapter: libs.Adapter) -> None:
    """Before the first call, which should not be blamed for the time that a driver takes."""
    if _current["name"] and _current["has_worked"] is None:
        with contextlib.suppress(Exception):  # the first call there then says what is wrong
            adapter.set_up_device(_current["name"])
        _current["has_worked"] = _works(adapter)


def retire_if_broken(memory: channel.SharedMemory, index: int, adapter: libs.Adapter) -> None:
    """After some errors, such as an illegal access, every later call in the process would fail."""
    if _current["has_worked"] and not _works(adapter):
        memory.add_reply([index, "broke", "", ""])
        memory.counters[channel.CURRENT_CALL] = index + 1
        os._exit(RETIRED_STATUS)
