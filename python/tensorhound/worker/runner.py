"""Builds and runs batches of calls. This is the hot loop."""

from __future__ import annotations

import json
import os
from time import perf_counter
from typing import Any, Callable

from . import adapters, channel, names
from .side_effects import SideEffectWatch

LONGEST_MESSAGE = 600
SLOW_SECONDS = 0.03


class Runner:
    def __init__(self, memory: channel.SharedMemory, watch_side_effects: bool) -> None:
        self._memory = memory
        self._is_warm = False
        self._watch = SideEffectWatch(memory) if watch_side_effects else None

    def run(self, api: str, calls: list[str]) -> None:
        """Run each call. One that returns normally leaves no reply."""
        function = names.resolve(api)
        adapter = adapters.for_api(api)
        decode = self._decoder(adapter)
        counters = self._memory.counters
        pid = os.getpid()
        if self._watch:
            self._watch.start(adapter)
        for index, line in enumerate(calls):
            counters[channel.CURRENT_CALL] = index
            started = perf_counter()
            status = "unbuildable"
            try:
                stages = decode(line)[0]
                status = "raised"
                result = function
                for args, kwargs in stages:
                    result = result(*args, **kwargs)
                adapter.wait_for(result)
            except BaseException as error:
                self._report(index, status, error)
            # Freed now, so that damage to these buffers is pinned on this call.
            stages = result = args = kwargs = None
            if os.getpid() != pid:
                os._exit(0)  # the call forked, and this is the copy
            # A child's first call also pays for waking the library up.
            if perf_counter() - started > SLOW_SECONDS and self._is_warm:
                self._memory.add_reply([index, "slow", "", ""])
            self._is_warm = True
        if self._watch:
            self._watch.stop(adapter)
        counters[channel.CURRENT_CALL] = len(calls)

    def _report(self, index: int, status: str, error: BaseException) -> None:
        try:
            message = str(error)[:LONGEST_MESSAGE].encode(errors="replace").decode()
        except Exception:
            message = ""
        self._memory.add_reply([index, status, type(error).__name__, message])

    def _decoder(self, adapter: adapters.Adapter) -> Callable[[str], Any]:
        elements = self._memory.elements_address
        make_tensor = adapter.tensor
        builders: dict[str, Callable[[Any], Any]] = {
            "$tuple": tuple,
            "$dtype": adapter.dtype,
            "$constant": names.resolve,
        }

        def build(pairs: list[tuple[str, Any]]) -> Any:
            if len(pairs) == 1:
                tag, content = pairs[0]
                if tag == "$tensor":
                    dtype, shape, start, size, view = content
                    return make_tensor(dtype, shape, elements + start, size, view)
                if tag in builders:
                    return builders[tag](content)
            return dict(pairs)

        return json.JSONDecoder(object_pairs_hook=build).raw_decode
