"""ExecuTorch, with its portable kernels and then with XNNPACK."""

import importlib
from typing import Any

from ..libs.torch.converting_ways import from_export


def executorch_from_export(program: Any, stage: str) -> Any:
    xnnpack = importlib.import_module("executorch.backends.xnnpack.partition.xnnpack_partitioner")
    lower = importlib.import_module("executorch.exir").to_edge_transform_and_lower
    edge = lower(program, partitioner=[xnnpack.XnnpackPartitioner()] * (stage == "executorch"))
    if stage == "decomposition":
        return edge.exported_program().module()
    buffer = edge.to_executorch().buffer
    loaded = importlib.import_module("executorch.runtime").Runtime.get().load_program(buffer)
    # The method reads the memory of the other two.
    held = loaded.load_method("forward"), loaded, buffer
    return lambda *xs: held[0].execute(list(xs))


def through_executorch(call: Any, stage: str, shapes: str, option: str) -> Any:
    return from_export(call, executorch_from_export, stage, shapes, option)
