"""Ways for programs that are to be compiled. A library's own file adds `compiled_by`."""

import functools
import itertools
from typing import Any

from .array_programs import generator_state, grown, memory_of, shaken, snapshot, whole_numbers
from .arrays import is_real, is_tensor


def with_compiled_part(call: Any, compiler: Any) -> Any:
    """Some programs run their first statements outside, and name the rest as `part`."""
    part = (call.__kwdefaults__ or {}).get("part")
    return functools.partial(call, part=compiler(part)) if part else compiler(call)


def after_other_calls(call: Any, resizes: int) -> Any:
    """The third call of the same function."""

    def run(*inputs: Any) -> Any:
        for step in (1, 2):
            call(*[grown(x, step, bool(resizes)) for x in inputs])
        return call(*inputs)

    return run


def with_noise(call: Any, seed: int) -> Any:
    """Moves every value of the program by a rounding step or two."""

    def run(*inputs: Any) -> Any:
        seeds = itertools.count(1000 * seed)
        return call(*inputs, lambda y: shaken(y, next(seeds)) if is_tensor(y) and is_real(y) else y)

    return run


def traced(call: Any) -> Any:
    """Each value, and after it the facts that src/oracle/programs/tracing.cc reads."""

    def run(*inputs: Any) -> Any:
        report, storages, state = [], {}, [generator_state()]  # type: ignore[var-annotated]

        def each(y: Any) -> Any:
            written = 0
            for key, (number, version, owner) in storages.items():
                storages[key] = number, memory_of(owner)[1], owner
                written |= (storages[key][1] != version) << min(number, 52)
            state.append(generator_state())
            facts = [len(y) if isinstance(y, (list, tuple)) else 0, state[-1] != state[-2], written]
            if is_tensor(y):
                key, version, offset, strides = memory_of(y)
                number = storages.setdefault(key, (len(storages), version, y))[0]
                facts += [number, offset, *strides]
            shown = snapshot(y) if is_tensor(y) else y if isinstance(y, (int, float)) else None
            report.extend([shown, whole_numbers(facts)])
            return y

        call(*inputs, each)
        return report

    return run
