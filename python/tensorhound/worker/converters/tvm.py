"""TVM's Relax on LLVM, from an exported program or from a graph of ONNX."""

import importlib
from typing import Any

from ..libs.onnx.program_ways import from_graph
from ..libs.torch.converting_ways import from_export
from .messages import with_errors_reworded


def arrays_from_tvm(result: Any) -> Any:
    if hasattr(result, "numpy"):
        return [result.numpy()]
    if isinstance(result, (int, float)) or "Shape" in type(result).__name__:
        return [importlib.import_module("numpy").array(result)]
    return [array for each in result for array in arrays_from_tvm(each)]


def with_operators_named(function: Any, *arguments: Any) -> Any:
    """TVM's errors spell out an operator with all its fields and their docs.

    In brackets its name counts as a value, so one check that many operators fail is one finding.
    """
    operator = r'ir\.Op\(.*?name="([\w.]+)".*?support_level=\d+\)'
    return with_errors_reworded(operator, r"the operator [\1]", function, *arguments)


def tvm_function(module: Any) -> Any:
    tvm = importlib.import_module("tvm")
    machine = tvm.relax.VirtualMachine(with_operators_named(tvm.compile, module, "llvm"), tvm.cpu())
    return lambda arrays: arrays_from_tvm(machine["main"](*map(tvm.runtime.tensor, arrays)))


def tvm_from_export(program: Any, stage: str) -> Any:
    front_end = importlib.import_module("tvm.relax.frontend.torch")
    function = tvm_function(with_operators_named(front_end.from_exported_program, program))
    return lambda *xs: function([x.numpy() for x in xs])


def tvm_from_graph(model: Any, stage: str) -> Any:
    front_end = importlib.import_module("tvm.relax.frontend.onnx")
    function = tvm_function(with_operators_named(front_end.from_onnx, model))
    return lambda feeds: function(feeds.values())


def through_tvm(call: Any, stage: str, shapes: str, option: str) -> Any:
    return from_export(call, tvm_from_export, stage, shapes, option)


def graph_through_tvm(call: Any, stage: str, shapes: str, option: str) -> Any:
    return from_graph(call, tvm_from_graph, stage, shapes, option)
