"""NNSmith's fuzzer, with what it needs on today's PyTorch. Writes its lines to coverage.json."""

from __future__ import annotations

import collections
import ctypes
import functools
import importlib
import json
import runpy
import sys
from pathlib import Path
from types import CodeType
from typing import Any

import torch


def main() -> None:
    # As in tensorhound's worker: vector code for conda-forge's builds, and no lines from importing.
    ctypes.CDLL("libtorch_cpu.so", ctypes.RTLD_GLOBAL)
    importlib.import_module("torch._inductor.compile_fx")
    torch._inductor.config.cpp.vec_isa_ok = True
    # All its models share one function, which Dynamo would soon stop compiling.
    compile_function = torch.compile

    def compile_afresh(*arguments: Any, **options: Any) -> Any:
        torch._dynamo.reset()
        return compile_function(*arguments, **options)

    torch.compile = compile_afresh
    torch.onnx.export = functools.partial(torch.onnx.export, dynamo=False)

    reached = collections.defaultdict(set)
    if monitoring := getattr(sys, "monitoring", None):

        def note(code: CodeType, line: int) -> Any:
            reached[code.co_filename].add(line)
            return monitoring.DISABLE

        monitoring.use_tool_id(monitoring.COVERAGE_ID, "benchmark")
        monitoring.register_callback(monitoring.COVERAGE_ID, monitoring.events.LINE, note)
        monitoring.set_events(monitoring.COVERAGE_ID, monitoring.events.LINE)
    try:
        runpy.run_module("nnsmith.cli.fuzz", run_name="__main__", alter_sys=True)
    finally:
        files = [{"file": file, "lines": sorted(lines)} for file, lines in list(reached.items())]
        Path("coverage.json").write_text(json.dumps({"python": files}))


if __name__ == "__main__":
    main()
