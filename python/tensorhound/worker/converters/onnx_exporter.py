"""PyTorch's exporter to ONNX, and then ONNX Runtime."""

import functools
import importlib
import os
from typing import Any

from ..libs.torch.converting_ways import from_export


@functools.lru_cache(maxsize=1)
def onnx_exporter() -> Any:
    """It would spend most of each export on listing its operators anew."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
    for name in ("onnxruntime", "onnxscript"):
        importlib.import_module(name)
    kind = importlib.import_module("torch.onnx._internal.exporter._registration").ONNXRegistry
    kind.from_torchlib = staticmethod(functools.lru_cache(maxsize=None)(kind.from_torchlib))
    utils: Any = importlib.import_module("torch._export.utils")
    if hasattr(utils, "_materialize_cpp_cia_ops"):
        utils._materialize_cpp_cia_ops = functools.lru_cache(utils._materialize_cpp_cia_ops)
    return importlib.import_module("torch.onnx").export


def onnx_session(model: Any, stage: str) -> Any:
    runtime = importlib.import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    if stage != "onnx":
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return runtime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def onnx_from_export(program: Any, stage: str) -> Any:
    optimizes = stage in ("optimiser", "onnx")
    try:
        exported = onnx_exporter()(program, dynamo=True, verbose=False, optimize=optimizes)
    except Exception as error:
        cause: Any = error
        while cause.__cause__:  # each wrapper only says at which step it failed
            cause = cause.__cause__
        raise cause from None
    if stage == "decomposition":
        return exported.exported_program.module()
    model = exported.model_proto

    def feeds(xs: Any) -> Any:
        given = dict(zip(program.graph_signature.user_inputs, xs))
        return {x.name: given[x.name].numpy() for x in model.graph.input if x.name in given}

    if stage == "translation":
        evaluator = importlib.import_module("onnx.reference").ReferenceEvaluator
        return lambda *xs: evaluator(model).run(None, feeds(xs))
    session = onnx_session(model, stage)
    return lambda *xs: session.run(None, feeds(xs))


def through_onnx(call: Any, stage: str, shapes: str, option: str) -> Any:
    return from_export(call, onnx_from_export, stage, shapes, option)
