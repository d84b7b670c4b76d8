"""Has Inductor build all the C++ kernels of a graph in one run of the C++ compiler.

Most of the time for a small kernel goes to reading headers and to linking. The kernels' source
and flags stay the same, and a finding's script runs without this.
"""

from __future__ import annotations

import ctypes
import functools
import re
import shutil
from typing import Any

import torch
from torch._inductor import exc
from torch._inductor.async_compile import AsyncCompile
from torch._inductor.codecache import CppPythonBindingsCodeCache

_build_alone = AsyncCompile.cpp_pybinding
_wait = AsyncCompile.wait
_LINKER = ("-fuse-ld=gold",) if shutil.which("ld.gold") else ()


class _SharedObject:
    def __init__(self) -> None:
        self._sources: list[str] = []
        self._cases: list[str] = []

    def add(self, types: list[str], source: str) -> Any:
        number = len(self._cases)
        arguments = ", ".join(f"({kind})words[{at}]" for at, kind in enumerate(types))
        self._sources.append(f"#define kernel kernel_{number}\n{source}\n#undef kernel")
        self._cases.append(f"case {number}: kernel_{number}({arguments}); break;")
        return functools.partial(self._run, number)

    def _run(self, number: int, *arguments: Any) -> None:
        words = [each.data_ptr() if isinstance(each, torch.Tensor) else each for each in arguments]
        array = (ctypes.c_int64 * len(words))(*words)
        self._entry(number, ctypes.addressof(array))

    def build(self) -> None:
        header = self._sources[0].partition("#include")[2].partition("\n")[0]
        lines = [
            "#include" + header,
            *self._sources,
            'extern "C" void kernel(int64_t number, int64_t address) {',
            "auto* words = (int64_t*)address; switch (number) {",
            *self._cases,
            "}}",
        ]
        try:
            self._entry = CppPythonBindingsCodeCache.load_pybinding(
                ["int64_t"] * 2, "\n".join(lines), extra_flags=_LINKER
            )
        except exc.CppCompileError as error:  # whose message starts with a page of flags
            first = re.search(r"error: .*", str(error))
            raise RuntimeError(f"C++ {first[0] if first else error}") from None


def _build_together(builder: Any, types: list[str], source: str) -> Any:
    """Each compiled graph has a builder of its own."""
    if not all(kind.endswith(("*", "int64_t")) for kind in types):
        return _build_alone(builder, types, source)
    return vars(builder).setdefault("shared_object", _SharedObject()).add(types, source)


def _build_and_wait(builder: Any, scope: dict[str, Any]) -> None:
    """Not on first use, by when the options that the graph was compiled with are gone."""
    if "shared_object" in vars(builder):
        builder.shared_object.build()
    _wait(builder, scope)


def build_together() -> None:
    AsyncCompile.wait = _build_and_wait
    AsyncCompile.cpp_pybinding = _build_together
