"""A second device for PyTorch, through PrivateUse1. ABACUS_FAULTS plants faults in its kernels."""

import os

import torch
from torch.utils._pytree import tree_map
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

aten = torch.ops.aten
FAULTS = os.environ.get("ABACUS_FAULTS", "").split()
state = {"is_lost": False, "has_pending_fault": False}

# As a driver does, it keeps a device file open, and only works in the process that opened that.
driver = (os.open("/dev/zero", os.O_RDONLY), os.getpid()) if "driver" in FAULTS else None


def synchronize():
    state["is_lost"] |= state["has_pending_fault"]
    if state["is_lost"]:
        raise RuntimeError(
            "abacus error: an illegal memory access was encountered\n"
            "Its assertions can be turned on."  # as CUDA's errors say
        )


def run_kernel(operator, args, kwargs):
    x = args[0]
    if operator == aten.sin.default and x.dtype == torch.float64 and "dtype" in FAULTS:
        return x.half().sin().double()
    if operator == aten.cumsum.default and "strides" in FAULTS and 0 not in x.stride():
        dense = torch.empty(x.shape).stride()
        return operator(x.as_strided(x.shape, dense), *args[1:], **kwargs)
    if operator == aten.flip.default and x.dtype == torch.int32 and "crash" in FAULTS:
        os.abort()
    if operator == aten.flip.default and x.dtype == torch.int32 and "sticky" in FAULTS:
        state["has_pending_fault"] = True
    if operator == aten.abs.default and "errors" in FAULTS and (x == 1).any():
        raise RuntimeError("a pivot is exactly zero")
    if operator == aten.sin.default and "errors" in FAULTS and x.dim() == 2:
        raise RuntimeError("invalid configuration")
    if operator == aten.sin.default and x.is_complex():
        raise NotImplementedError("sin is not implemented for complex numbers on abacus")
    return operator(*args, **kwargs)


class Beads(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        tensor = cls._make_wrapper_subclass(
            cls,
            held.shape,
            held.stride(),
            held.storage_offset(),
            dtype=held.dtype,
            device="abacus:0",
        )
        tensor.held = held
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operator, _, args=(), kwargs=None):
        if driver and driver[1] != os.getpid():
            raise RuntimeError("cannot start abacus again in a forked process")
        synchronize()
        owners = {}

        def unwrapped(value):
            held = value.held if isinstance(value, Beads) else value
            owners[id(held)] = value
            return torch.device("cpu") if isinstance(value, torch.device) else held

        def wrapped(value):
            if not isinstance(value, torch.Tensor) or leaves:
                return value
            return owners[id(value)] if id(value) in owners else Beads(value)

        leaves = getattr((kwargs or {}).get("device"), "type", "") == "cpu"
        return tree_map(wrapped, run_kernel(operator, *tree_map(unwrapped, (args, kwargs or {}))))


def empty(size, dtype=None, **_):
    return Beads(torch.empty(size, dtype=dtype, device="cpu"))


def empty_strided(size, stride, dtype=None, **_):
    return Beads(torch.empty_strided(size, stride, dtype=dtype, device="cpu"))


_setup_privateuseone_for_python_backend("abacus")
torch.abacus.synchronize = synchronize
kernels = torch.library.Library("aten", "IMPL")
kernels.impl("empty.memory_format", empty, "PrivateUse1")
kernels.impl("empty_strided", empty_strided, "PrivateUse1")


def ramp(count: int, device: str = "cpu"):
    assert 0 < count < 100
    steps = torch.ones(count, device="cpu").to(device).cumsum(0)
    return steps + (steps.device.type == "abacus")


def only_there(x: torch.Tensor):
    assert x.device.type == "abacus"
    assert x.dtype == torch.float32
    return x + x if x.shape[-1:] != (3,) else x


def doubled(x: torch.Tensor):
    return x * 2


class Shift(torch.nn.Module):
    def __init__(self, amount: float = 1.0):
        super().__init__()
        self.register_buffer("amount", torch.tensor(amount))

    def forward(self, x: torch.Tensor):
        assert x.device == self.amount.device
        if x.shape == (3,):
            os.abort()
        return x + self.amount
