"""Models in PyTorch."""

from typing import Any

import torch

from ...ways.models import target_for
from .compiling_ways import compiled_for_sure
from .device_ways import prepare_device, synchronize


def runner(model: Any, values: Any, kinds: Any, mode: str, device: str) -> Any:
    prepare_device(device)
    if mode == "compiled":
        torch._dynamo.reset()
        options = {"compile_threads": 1, "fx_graph_cache": False}  # faster
        model = compiled_for_sure(model, dynamic=False, options=options)

    def run(values: Any) -> Any:
        leaves = [torch.from_numpy(value).to(device) for value in values]
        for leaf, kind in zip(leaves, kinds):
            leaf.requires_grad_(kind != "Buffer")
        outputs, probes = model(*leaves)
        errors = [y - torch.from_numpy(target_for(tuple(y.shape))).to(device) for y in outputs]
        loss: Any = sum((error * error).mean() for error in errors)
        if loss.requires_grad:
            loss.backward()
        gradients = {i: x.grad.cpu().numpy() for i, x in enumerate(leaves) if x.grad is not None}
        outputs, probes = ([y.detach().cpu().numpy() for y in ys] for ys in (outputs, probes))
        return outputs, probes, loss.item(), gradients

    return run


def from_export(call: Any, lower: Any, stage: str, shapes: str, option: str) -> Any:
    """What a converter's way calls. All values but the first become the module's buffers."""
    kept: Any = {}

    def forward(self: Any, x: Any) -> Any:
        outputs, probes = call(x, *self.buffers())
        kept["outputs"] = len(outputs)
        return [*outputs, *probes]

    def run(first: Any, *others: Any) -> Any:
        if "function" not in kept:
            module = type("Net", (torch.nn.Module,), {"forward": forward, "__module__": "m"})()
            for index, x in enumerate(others):
                module.register_buffer(f"value{index}", x.detach())
            try:
                program = torch.export.export(module, (first.detach(),), strict=False)
            except Exception as error:
                raise NotImplementedError(f"torch.export cannot read it: {error}") from None
            kept["function"] = lower(program, stage)
        results = [torch.as_tensor(y) for y in kept["function"](first.detach())]
        return results[: kept["outputs"]], results[kept["outputs"] :]

    return run


def try_device(device: str) -> None:
    torch.ones(1).to(device)
    synchronize(device)


def as_operand(x: Any, dtype: str) -> Any:
    return (x if dtype == "float32" else x.floor()).detach().to(getattr(torch, dtype), copy=True)


def as_probe(y: Any, count: int) -> Any:
    return y.detach().float().nan_to_num(0, 0, 0).clamp(-8, 8).reshape(count)


def device_bytes(device: str) -> Any:
    backend: Any = getattr(torch, device.partition(":")[0], None)
    if not hasattr(backend, "max_memory_allocated"):
        return 0, 0
    return backend.memory_allocated(device), backend.max_memory_allocated(device)
