"""OpenVINO's CPU plugin, from an exported program or from a graph of ONNX."""

import importlib
import os
from typing import Any

from ..libs.onnx.program_ways import from_graph
from ..libs.torch.converting_ways import from_export
from .messages import with_errors_reworded


def openvino() -> Any:
    os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"  # its import sends an event
    return importlib.import_module("openvino")


def without_preamble(function: Any, *arguments: Any) -> Any:
    """Each part of OpenVINO that an error passes through puts its own line in front."""
    preamble = r"(?m)^(Exception from|Check '.*' failed at) src/.*\n"
    return with_errors_reworded(preamble, "", function, *arguments)


def openvino_function(model: Any) -> Any:
    # It would take bfloat16 on a processor that has it.
    exact = {"INFERENCE_PRECISION_HINT": "f32", "EXECUTION_MODE_HINT": "ACCURACY"}
    # With one thread it swallows the errors of inference, and returns its unwritten outputs.
    settings = {**exact, "INFERENCE_NUM_THREADS": 2}
    compiled = without_preamble(openvino().compile_model, model, "CPU", settings)

    def run(feeds: Any) -> Any:
        # A request that has raised once goes on to return its unwritten outputs.
        results = without_preamble(compiled.create_infer_request().infer, feeds)
        return [y.copy() for y in results.to_tuple()]

    return run


def openvino_from_export(program: Any, stage: str) -> Any:
    function = openvino_function(without_preamble(openvino().convert_model, program))
    return lambda *xs: function([x.numpy() for x in xs])


def openvino_from_graph(model: Any, stage: str) -> Any:
    read = without_preamble(openvino().Core().read_model, model.SerializeToString())
    function, used = openvino_function(read), {name for x in read.inputs for name in x.names}
    return lambda feeds: function({name: x for name, x in feeds.items() if name in used})


def through_openvino(call: Any, stage: str, shapes: str, option: str) -> Any:
    return from_export(call, openvino_from_export, stage, shapes, option)


def graph_through_openvino(call: Any, stage: str, shapes: str, option: str) -> Any:
    return from_graph(call, openvino_from_graph, stage, shapes, option)
