"""The file to which all processes of a command add their calls. src/store/workload.cc reads it."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import sys
import sysconfig
from types import FrameType
from typing import Any, Hashable, Tuple

# Shapes that change from step to step would otherwise make it grow without end.
MOST_CALLS_OF_A_LINE = 64
# Likewise a real number, such as a learning rate.
MOST_NUMBERS_OF_A_CALL = 3
# Values drift, so a call is looked at again whenever it has been made this many times as often.
GROWTH_OF_INTERVALS = 4

Place = Tuple[str, int]

_OURS = os.path.dirname(os.path.dirname(__file__))
_NOT_THE_USERS = ("<", _OURS, sysconfig.get_path("stdlib"), sysconfig.get_path("scripts"))


class _UsersFiles(dict):  # type: ignore[type-arg]
    def __missing__(self, file: str) -> bool:
        is_installed = "/site-packages/" in file or "/dist-packages/" in file
        is_given = file in ("<string>", "<stdin>") and sys.argv[0] in ("-c", "-", "")
        self[file] = is_given or not (is_installed or file.startswith(_NOT_THE_USERS))
        return bool(self[file])


IS_USERS = _UsersFiles()


def place_of(caller: FrameType, library: str) -> Place:
    """The innermost line of the user's own files, or else the innermost outside the library."""
    frame: FrameType | None = caller
    while frame and not IS_USERS[frame.f_code.co_filename]:
        frame = frame.f_back
    if frame is None:
        frame = caller
        while frame.f_back and frame.f_code.co_filename.startswith((library, _OURS)):
            frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno


class _Seen:
    __slots__ = ("count", "due", "numbers")

    def __init__(self) -> None:
        self.count, self.due = 0, 1
        self.numbers: list[Hashable] = []


class Journal:
    def __init__(self) -> None:
        self._path = os.environ["TENSORHOUND_JOURNAL"]
        self._root = os.path.join(os.environ["TENSORHOUND_JOURNAL_ROOT"], "")
        self.keeps_elements = "TENSORHOUND_JOURNAL_ELEMENTS" in os.environ
        self._lines: dict[Hashable, dict[Hashable, _Seen]] = {}
        self._ids = itertools.count()
        self._notes: set[str] = set()

    def wants(self, api: str, place: Place, kinds: Hashable, numbers: Hashable = ()) -> bool:
        """`kinds` holds all of a call but its elements and its real numbers. It runs for each."""
        calls = self._lines.get((api, place))
        if calls is None:
            calls = self._lines[api, place] = {}
        seen = calls.get(kinds)
        if seen is None:
            if len(calls) >= MOST_CALLS_OF_A_LINE:
                self.note(
                    f"of each API at each line, only the first {MOST_CALLS_OF_A_LINE} distinct "
                    "calls are kept, and some lines made more."
                )
                return False
            seen = calls[kinds] = _Seen()
        if numbers not in seen.numbers:
            if len(seen.numbers) == MOST_NUMBERS_OF_A_CALL:
                return False
            seen.numbers.append(numbers)
            seen.count, seen.due = 0, 1
        seen.count += 1
        if seen.count < seen.due:
            return False
        seen.due = sys.maxsize if self.keeps_elements else seen.due * GROWTH_OF_INTERVALS
        return True

    def add(self, call: dict[str, Any], place: Place) -> str:
        """Returns the id by which later lines name it."""
        file = place[0] if place[0].startswith("<") else os.path.abspath(place[0])
        shown = file[len(self._root) :] if file.startswith(self._root) else file
        name = f"{os.getpid()}.{next(self._ids)}"
        self.write({**call, "called_at": f"{shown}:{place[1]}", "id": name})
        return name

    def note(self, text: str) -> None:
        if text not in self._notes:
            self._notes.add(text)
            self.write({"note": text})

    def write(self, line: dict[str, Any]) -> None:
        """In one unbuffered piece, so that processes share the file and a crash loses nothing."""
        text = json.dumps(line, separators=(",", ":"), ensure_ascii=False)
        # It is gone once `record` has ended, and the command may close descriptors or fork.
        with contextlib.suppress(OSError):
            descriptor = os.open(self._path, os.O_WRONLY | os.O_APPEND)
            try:
                os.write(descriptor, f"\n{text}".encode(errors="replace"))
            finally:
                os.close(descriptor)


JOURNAL = Journal()
