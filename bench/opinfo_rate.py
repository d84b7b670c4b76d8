"""OpInfo's side of bench/speed.py, which runs this in the interpreter that holds PyTorch."""

from __future__ import annotations

import contextlib
import json
import statistics
import sys
import time
from typing import Any, Callable

import torch
from torch.testing._internal.common_methods_invocations import op_db


def rate(make_calls: Callable[[], int], seconds: float) -> float:
    make_calls()
    calls, started = 0, time.perf_counter()
    while time.perf_counter() - started < seconds:
        calls += make_calls()
    return calls / (time.perf_counter() - started)


def widened(value: Any) -> Any:
    is_real = isinstance(value, torch.Tensor) and value.is_floating_point()
    return value.double() if is_real else value


def measure(name: str) -> dict[str, float]:
    info = next(each for each in op_db if each.name == name)

    def run(samples: Any) -> int:
        count = 0
        for sample in samples:
            info.op(sample.input, *sample.args, **sample.kwargs)
            count += 1
        return count

    def compare(samples: Any) -> int:
        count = 0
        for sample in samples:
            wide = sample.transform(widened)
            got = info.op(sample.input, *sample.args, **sample.kwargs)
            want = info.op(wide.input, *wide.args, **wide.kwargs)
            with contextlib.suppress(AssertionError):  # its fixed tolerances reject a few
                torch.testing.assert_close(got, want, check_dtype=False, rtol=1e-4, atol=1e-4)
            count += 1
        return count

    ready = list(info.sample_inputs("cpu", torch.float32))
    sizes = [
        value.numel()
        for sample in ready
        for value in (sample.input, *sample.args, *sample.kwargs.values())
        if isinstance(value, torch.Tensor)
    ]
    return {
        "opinfo": rate(lambda: run(info.sample_inputs("cpu", torch.float32)), 1),
        "compared": rate(lambda: compare(info.sample_inputs("cpu", torch.float32)), 1),
        "bare": rate(lambda: run(ready), 0.2),
        "median_size": statistics.median(sizes),
        "largest_size": max(sizes),
    }


def testable_names() -> list[str]:
    """The operators with a CPU test that are plain functions under the name that OpInfo gives."""
    names = set()
    for info in op_db:
        target = torch
        for part in info.name.split("."):
            target = getattr(target, part, None)
        if callable(target) and not info.name.startswith("_") and info.supported_dtypes("cpu"):
            names.add("torch." + info.name)
    return sorted(names)


if __name__ == "__main__":
    torch.set_num_threads(1)
    print(json.dumps({name: measure(name) for name in sys.argv[1:]} or testable_names()))
