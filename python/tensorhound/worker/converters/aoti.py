"""AOTInductor, which builds a shared library from an exported program."""

import importlib
import tempfile
from typing import Any

from ..libs.torch.converting_ways import from_export


def aoti_from_export(program: Any, stage: str) -> Any:
    if stage == "decomposition":
        return program.run_decompositions().module()
    inductor = importlib.import_module("torch._inductor")
    with tempfile.TemporaryDirectory() as folder:
        path = inductor.aoti_compile_and_package(program, package_path=folder + "/model.pt2")
        return inductor.aoti_load_package(path)


def through_aoti(call: Any, stage: str, shapes: str, option: str) -> Any:
    return from_export(call, aoti_from_export, stage, shapes, option)
