"""The worker's end of the sockets and the shared memory that src/exec/protocol.h lays out."""

from __future__ import annotations

import ctypes
import json
import mmap
import os
from typing import Any

CONTROL, DOORBELL, MEMORY = 3, 4, 5
CURRENT_CALL, HEARTBEAT, REQUEST_BYTES, REPLY_BYTES = range(4)


def send_control(message: dict[str, Any]) -> None:
    os.write(CONTROL, json.dumps(message).encode())


def receive_control() -> dict[str, Any]:
    packet = os.read(CONTROL, 1 << 17)
    if not packet:
        os._exit(0)
    message: dict[str, Any] = json.loads(packet)
    return message


class SharedMemory:
    def __init__(self, offsets: dict[str, int]) -> None:
        self._memory = mmap.mmap(MEMORY, 0)
        self._request = offsets["request"]
        self._reply = offsets["reply"]
        self._reply_room = self._request - self._reply
        self._bytes = memoryview(self._memory)[offsets["numbers"] : self._reply]
        self._numbers = self._bytes.cast("d")
        base = ctypes.addressof(ctypes.c_char.from_buffer(self._memory))
        self.counters = memoryview(self._memory)[:64].cast("q")
        self.address = base
        self.coverage_log_address = base + offsets["coverage_log"]
        self.crash_record_address = base + offsets["crash_record"]
        self.elements_address = base + offsets["elements"]

    def request_lines(self) -> list[str]:
        end = self._request + self.counters[REQUEST_BYTES]
        return self._memory[self._request : end].decode().split("\n")

    def write_numbers(self, start: int, numbers: Any) -> int:
        """Return where the next may start."""
        self._numbers[start : start + len(numbers)] = numbers
        return start + len(numbers)

    def write_bytes(self, start: int, content: Any) -> int:
        """Likewise. Places still count in numbers."""
        self._bytes[8 * start : 8 * start + len(content)] = content
        return start + (len(content) + 7) // 8

    def add_reply(self, record: object) -> None:
        self.add_json_reply(json.dumps(record))

    def add_json_reply(self, text: str) -> None:
        """Append one line at once, so that it survives a crash in the next call."""
        line = text.encode() + b"\n"
        used = self.counters[REPLY_BYTES]
        if used + len(line) <= self._reply_room:
            self._memory[self._reply + used : self._reply + used + len(line)] = line
            self.counters[REPLY_BYTES] = used + len(line)
