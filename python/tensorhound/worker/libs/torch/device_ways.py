"""Ways for PyTorch's other devices."""

import contextlib
import os
from typing import Any

import torch


def moved(x: Any, device: str) -> Any:
    """With its strides and its offset, which `to` alone would lose."""
    if x.layout != torch.strided or not x.numel() or (x.is_contiguous() and not x.storage_offset()):
        return x.to(device)
    last = x.storage_offset() + sum((size - 1) * step for size, step in zip(x.shape, x.stride()))
    storage = x.as_strided((last + 1,), (1,), 0).to(device)
    return storage.as_strided(x.shape, x.stride(), x.storage_offset())


def built_on(kind: Any, device: str) -> Any:
    return lambda *arguments, **options: kind(*arguments, **options).to(device)


def synchronize(device: str) -> None:
    """A device may report a fault only at some later call."""
    kind, _, number = device.partition(":")
    wait = getattr(getattr(torch, kind, None), "synchronize", None)
    if wait:
        wait(*[torch.device(device)] if int(number or 0) else [])


def prepare_device(device: str) -> None:
    """Turns TF32 off, whatever has turned it on, and has Triton launch on this device."""
    os.environ["TRITON_F32_DEFAULT"] = "ieee"
    torch.backends.fp32_precision = torch.backends.cudnn.fp32_precision = "ieee"  # from 2.9 on
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    if hasattr(torch, "set_float32_matmul_precision"):
        torch.set_float32_matmul_precision("highest")
    kind, _, number = device.partition(":")
    choose = getattr(getattr(torch, kind, None), "set_device", None)
    if choose and int(number or 0):
        choose(int(number))


def on_device(call: Any, device: str) -> Any:
    def run(*inputs: Any) -> Any:
        prepare_device(device)
        # Without an input, only the default says where to compute.
        with contextlib.nullcontext() if inputs else torch.device(device):
            result = call(*[moved(x, device) for x in inputs])
        synchronize(device)
        return result

    return run
