"""PyTorch, from 1.7 on."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import os
import re
import shutil
import sys
from pathlib import Path
from typing import Any, ContextManager, Iterator

import torch

from ... import converters, devices, manifests, names
from ...parameters import Overload
from ...ways import shared_ways, ways_beside
from ..base import MEMORY, MOST_STORED_ELEMENTS, Adapter, Stored, View
from . import device_ways, samples, schemas

_DTYPES = {
    str(value).rpartition(".")[2]: value
    for value in vars(torch).values()
    if isinstance(value, torch.dtype)
}
_UNQUANTIZED = {name: dtype for name, dtype in _DTYPES.items() if not name.startswith("q")}
# Before 2.1, tensors cannot say all that `stored` asks.
_STORED_NAMES = {
    dtype: name
    for name, dtype in _DTYPES.items()
    if re.fullmatch(r"bool|(u?int|b?float|complex)(8|16|32|64|128)", name)
    and hasattr(torch.Tensor, "nbytes")
}
_empty = torch.empty
_KERNEL_LIBRARIES = ["dnnl", "ideep::", "fbgemm::", "mkl_", "libmkl"]
_KERNEL_LIBRARIES += ["libopenblas", "liblapack", "libblas"]
# As prepare_device does, for a script that has no ways.
_WITHOUT_TF32 = """
import os; os.environ["TRITON_F32_DEFAULT"] = "ieee"
torch.backends.fp32_precision = torch.backends.cudnn.fp32_precision = "ieee"
torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False"""
_PLUMBING = [
    "c10::",
    "caffe2::",
    "torch::",
    "THP",
    "at::_ops::",
    "at::Tensor",
    "at::internal::",
    "at::detail::",
    "at::impl::",
    "at::vec::",
    "at::parallel",
    "at::cpu::",
    "at::wrapper",
    "at::native::cpublas::",
    "at::native::copy_",
    "at::native::direct_copy",
    *_KERNEL_LIBRARIES,
]


class TorchAdapter(Adapter):
    from_numpy = "torch.from_numpy(array)"
    way_files = (
        *shared_ways("common", "programs", "slopes"),
        *ways_beside(
            __file__,
            "ways",
            "compiling_ways",
            "dense_ways",
            "device_ways",
            "kernel_ways",
            "layer_ways",
            "object_ways",
            "distribution_ways",
            "operator_ways",
            "program_ways",
            "bisection_ways",
            "converting_ways",
        ),
        *converters.ways_for("torch"),
    )

    def facts(self) -> dict[str, Any]:
        formats = ("contiguous_format", "preserve_format", "channels_last", "channels_last_3d")
        release = tuple(map(int, str(torch.__version__).split(".")[:2]))
        return {
            "name": "torch",
            "version": str(torch.__version__),
            "dtypes": list(_DTYPES),
            "dialect": {
                "for_inference": ".eval()",
                "import_line": "import torch",
                "dtype": "torch.{name}",
                "literal": "torch.tensor({elements}, dtype={dtype})",
                "constant": "torch.full({shape}, {element}, dtype={dtype})",
                "tiled": "{tensor}.repeat({times})[:{count}].clone().reshape({shape})",
                "view": "{storage}.as_strided({shape}, {strides}, {offset})",
                "quantized": "torch._make_per_tensor_quantized_tensor({tensor}, 1.0, 0)",
                "sparse_coo": "{tensor}.to_sparse()",
                "sparse_csr": "{tensor}.to_sparse_csr()",
                "forms": {
                    "scaled": "torch._make_per_tensor_quantized_tensor({tensor}, *{structure})",
                    "ragged": "torch.nested.nested_tensor("
                    "[row[:n] for row, n in zip({tensor}, {structure})])",
                    "broken_sparse": "torch.sparse_coo_tensor([[i] for i in {structure}], "
                    "{tensor}.flatten()[:1], {shape}, check_invariants=False)",
                },
            },
            "assert_markers": ["INTERNAL ASSERT FAILED"],
            "memory_markers": manifests.built_in()["torch"]["memory_markers"],
            "plumbing": _PLUMBING,
            "over_readers": _KERNEL_LIBRARIES,
            "plain_cpu": "ATEN_CPU_CAPABILITY=default",
            "compiler_errors": ["InductorError" if release >= (2, 7) else "BackendCompilerFailed"],
            "compile_seconds": 3,
            "constants": {
                "memoryformat": ["torch." + name for name in formats],
                "layout": ["torch.strided", "torch.sparse_coo"],
                "callable": ["torch.neg", "torch.square", "torch.sum", "torch.add", "torch.mul"],
                "generator": ["torch.default_generator"],
            },
            "trusts_indices": True,
            "weighs_all_results": True,
        }

    def dtype(self, name: str) -> Any:
        return _DTYPES[name]

    def tensor(self, dtype: str, shape: list[int], address: int, size: int, view: View) -> Any:
        if view is None and dtype in _UNQUANTIZED:  # most are, and this is the hot path
            owner = _empty(shape, dtype=_UNQUANTIZED[dtype])
            start = owner.data_ptr()
            MEMORY[start : start + size] = MEMORY[address : address + size]
            return owner
        if isinstance(view, str):
            dense = self.tensor(dtype, shape, address, size, None)
            return dense.to_sparse_csr() if view == "csr" else dense.to_sparse()
        if view:
            return self.tensor(dtype, view[:1], address, size, None).as_strided(shape, *view[1:])
        integers = self.tensor(dtype[1:], shape, address, size, None)
        return torch._make_per_tensor_quantized_tensor(integers, 1.0, 0)

    def stored(self, value: Any) -> Stored | None:
        if type(value) is not torch.Tensor or value.dtype not in _STORED_NAMES:
            return None
        if not value.is_cpu or value.layout is not torch.strided or value.is_nested:
            return None
        if value.numel() > MOST_STORED_ELEMENTS:
            return None
        if not value.is_contiguous() or value.is_neg() or value.is_conj():
            value = value.detach().clone(memory_format=torch.contiguous_format)
        start, size = value.data_ptr(), value.nbytes
        if size and not start:  # known to be zero, and without memory
            return None
        return _STORED_NAMES[value.dtype], list(value.shape), MEMORY[start : start + size], value

    def memory_of(self, tensor: Any) -> tuple[Any, list[int], int]:
        if tensor.layout != torch.strided or tensor.is_quantized:
            return None, [], 0
        shape, strides = tensor.shape, list(tensor.stride())
        offset = tensor.storage_offset() % 64  # more would not change its alignment
        count = offset + 1 + sum((size - 1) * step for size, step in zip(shape, strides))
        flat = tensor.detach().as_strided((count,), (1,), tensor.storage_offset() - offset).cpu()
        wide = flat.to(torch.complex128 if flat.is_complex() else torch.float64, copy=True)
        return wide.numpy(), [] if tensor.is_contiguous() and not offset else strides, offset

    def settings(self) -> object:
        queries = ("are_deterministic_algorithms_enabled", "is_inference_mode_enabled")
        return [
            torch.get_default_dtype(),
            torch.is_grad_enabled(),
            torch.is_anomaly_enabled(),
            torch.is_autocast_enabled(),
            *(getattr(torch, query)() for query in queries if hasattr(torch, query)),
        ]

    def encode_own(self, value: Any) -> Any:
        if isinstance(value, torch.dtype):
            return {"dtype": str(value).rpartition(".")[2]}
        if isinstance(value, (torch.memory_format, torch.layout)):
            return {"constant": str(value)}
        if isinstance(value, torch.device):
            return "cpu"  # rules are learned there, and stand for every device
        return _recipe_of(value.detach().cpu()) if isinstance(value, torch.Tensor) else None

    def overloads(self, target: Any) -> list[Overload]:
        return schemas.overloads_of(target, self.encode)

    def set_up_worker(self) -> None:
        # Each child would take seconds to import this in its first call of a Python operator.
        defined = getattr(sys.modules.get("torch._library.custom_ops"), "OPDEFS", {})
        homes = (
            getattr(getattr(op, "_init_fn", None), "__module__", "") for op in defined.values()
        )
        if any(not str(home).startswith("torch.") for home in homes):
            importlib.import_module("torch._dynamo")

    def lazy_imports(self) -> dict[str, list[str]]:
        return {
            "comparing": ["torch._dynamo", "torch._decomp.decompositions_for_jvp"],
            "compiling": ["torch._dynamo", "torch._inductor.compile_fx"],
        }

    def set_up_compiler(self) -> None:
        with contextlib.suppress(ImportError):  # the first compile then says what is missing
            importlib.import_module("torch._inductor.compile_fx")
            importlib.import_module(".kernels", __package__).build_together()
            # Dynamo times each new set of guards for its logs, which takes half of a small compile.
            guards = importlib.import_module("torch._dynamo.guards")
            guards.profile_guard_manager = lambda *_: 0.0  # type: ignore[attr-defined]

    def set_up_scripts(self) -> None:
        # Probing the C++ compiler and starting a pool take longer than a small compile.
        os.environ.setdefault("TORCHINDUCTOR_VEC_ISA_OK", "1")
        os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
        os.environ.setdefault("TORCHDYNAMO_VERBOSE", "1")  # or it cuts its own frames from errors

    def passing_scripts(self) -> list[str]:
        source = Path(__file__).with_name("compiled_examples.py").read_text()
        return [
            f"{source}{name}()\n" for name in re.findall(r"^def (\w+)\(\)", source, re.MULTILINE)
        ]

    def has_compiled(self) -> bool:
        counters = getattr(sys.modules.get("torch._dynamo.utils"), "counters", {})
        return bool(counters.get("frames") or counters.get("stats"))

    def switched_compiler(self, stage: str, off: str, found: dict[str, Any]) -> ContextManager[Any]:
        if not hasattr(torch, "compiler"):  # it came with 2.1
            return super().switched_compiler(stage, off, found)
        switches = importlib.import_module(".compiler_switches", __package__)
        return switches.switched(stage, off, found)  # type: ignore[no-any-return]

    def cause_of(self, error: BaseException) -> BaseException:
        while type(error).__module__.startswith(("torch._dynamo", "torch._inductor")) and (
            inner := error.__cause__ or error.__context__
        ):
            error = inner
        return error

    def forget_compiled(self) -> None:
        for name in ("fxgraph", "aotautograd"):
            for folder in Path(os.environ["TMPDIR"]).glob(f"torchinductor_*/{name}"):
                shutil.rmtree(folder)

    def patterns(self) -> list[dict[str, Any]]:
        return list(importlib.import_module(".patterns", __package__).patterns(self.encode))

    def seed(self, seed: int) -> None:
        torch.default_generator.manual_seed(seed)

    def switches(self) -> list[str]:
        settings = ("set_grad_enabled(False)", "set_default_dtype(torch.float64)")
        return ["import torch; torch." + each for each in settings]

    def function_of(self, api: str) -> str:
        owner, _, name = api.rpartition(".")
        function = "torch." + (name if name.endswith("__") else name.rstrip("_"))
        return function if owner in ("torch", "torch.Tensor") and names.exists(function) else api

    def variants(self, api: str) -> dict[str, Any]:
        found = super().variants(api)
        # By this word PyTorch marks those of its own operators that break their schema on purpose.
        if "unsafe" not in api or names.package_of(api) != "torch" or self.may_be_added(api):
            found.update(schemas.promises_of(names.resolve(api)))
        found["is_operator"] = self.is_operator(names.resolve(api))
        owner, _, name = api.rpartition(".")
        method = "torch.Tensor." + name
        if owner == "torch" and names.exists(method):
            found.update(super().variants(method), method=method)
        return found

    def is_operator(self, value: Any) -> bool:
        return type(value).__name__ in ("CustomOpDef", "OpOverloadPacket")

    def native_objects(self) -> list[str]:
        others = ["-*/libtorch_cuda*", "-*/libtorch_nvshmem*", "-*/libtorch_hip*", "-*/libgomp*"]
        others += ["-*/torchinductor_*/*"]  # compiled kernels, which are new every time
        return [*others, "+*/libtorch_cpu.so*", "+*/libtorch_python.so*", "+*/libc10.so*"]

    def doc_preamble(self) -> str:
        return (
            "import math, numpy as np, torch; import torch.nn.functional as F; from torch import nn"
        )

    def samples(self, api: str) -> Iterator[Any]:
        return samples.samples_of(api)

    def to_device(self, tensor: Any, device: str) -> Any:
        return device_ways.moved(tensor, device)

    def callee(self, api: str) -> str:
        target, device = names.resolve(api), devices.of_inputs()
        is_layer = isinstance(target, type) and issubclass(target, torch.nn.Module)
        return f'built_on({{name}}, "{device}")' if device and is_layer else ""

    def dialect_on(self, device: str) -> dict[str, str]:
        dialect: dict[str, str] = self.facts()["dialect"]
        for pattern in ("literal", "constant"):
            dialect[pattern] += f'.to("{device}")'
        dialect["import_line"] += _WITHOUT_TF32
        if hasattr(torch, "set_float32_matmul_precision"):
            dialect["import_line"] += '\ntorch.set_float32_matmul_precision("highest")'
        kind, _, number = device.partition(":")
        if int(number or 0) and hasattr(getattr(torch, kind, None), "set_device"):
            dialect["import_line"] += f"\ntorch.{kind}.set_device({int(number)})"
        dialect["wait"] = f'torch.zeros(1).to("{device}").cpu()  # waits for the device'
        return dialect

    def set_up_device(self, device: str) -> None:
        device_ways.prepare_device(device)

    def wait_for_device(self, result: Any, device: str) -> None:
        device_ways.synchronize(device)

    def may_be_added(self, api: str) -> bool:
        return api.startswith("torch.ops.") and not api.startswith("torch.ops.aten.")

    def other_docs(self, target: Any) -> list[str]:
        owner = getattr(target, "__self__", target)
        wrapped = (getattr(target, "_init_fn", None), getattr(owner, "forward", None))
        parts = (*wrapped, owner if owner is not target else None)
        return [inspect.cleandoc(each.__doc__) for each in parts if each and each.__doc__]


def _recipe_of(tensor: Any) -> Any:
    from ...recipes import layout_of, recipe  # PyTorch works without NumPy, and so does fuzzing it

    dtype = str(tensor.dtype).rpartition(".")[2]
    if tensor.layout == torch.strided:
        layout = layout_of(tensor.shape, tensor.stride(), tensor.storage_offset())
    else:
        layout, tensor = "sparse_coo" if tensor.is_sparse else "sparse_csr", tensor.to_dense()
    if tensor.is_quantized:
        tensor = tensor.int_repr()
    elif tensor.is_complex() or tensor.is_floating_point():
        tensor = tensor.to(torch.complex128 if tensor.is_complex() else torch.float64, copy=True)
    return recipe(tensor.numpy(), dtype, layout)


def create() -> Adapter:
    return TorchAdapter()
