"""PyTorch, from 1.7 on."""

from __future__ import annotations

import ctypes
import inspect
from typing import Any

import torch

from ..parameters import NO_DEFAULT, Overload, parameter, parameters_of
from .base import Adapter, View

_DTYPES = {
    str(value).rpartition(".")[2]: value
    for value in vars(torch).values()
    if isinstance(value, torch.dtype)
}
# Schemas store these types as plain integers, and old releases also print them so.
_ENUM_TYPES = {"dtype": "ScalarType", "layout": "Layout", "memory_format": "MemoryFormat"}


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
    "dnnl",
    "ideep::",
    "fbgemm::",
    "mkl_",
    "libmkl",
    "libopenblas",
    "liblapack",
    "libblas",
]


class TorchAdapter(Adapter):
    def facts(self) -> dict[str, Any]:
        formats = ("contiguous_format", "preserve_format", "channels_last", "channels_last_3d")
        return {
            "name": "torch",
            "version": str(torch.__version__),
            "dtypes": list(_DTYPES),
            "dialect": {
                "import_line": "import torch",
                "dtype": "torch.{name}",
                "literal": "torch.tensor({elements}, dtype={dtype})",
                "constant": "torch.full({shape}, {element}, dtype={dtype})",
                "view": "{storage}.as_strided({shape}, {strides}, {offset})",
                "quantized": "torch._make_per_tensor_quantized_tensor({tensor}, 1.0, 0)",
            },
            "assert_markers": ["INTERNAL ASSERT FAILED"],
            "memory_markers": ["can't allocate memory", "not enough memory", "out of memory"],
            "plumbing": _PLUMBING,
            "constants": {
                "memoryformat": ["torch." + name for name in formats],
                "layout": ["torch.strided", "torch.sparse_coo"],
            },
        }

    def dtype(self, name: str) -> Any:
        return _DTYPES[name]

    def tensor(self, dtype: str, shape: list[int], address: int, size: int, view: View) -> Any:
        is_quantized = dtype[0] == "q"
        stored_as = _DTYPES[dtype[1:] if is_quantized else dtype]
        owner = torch.empty(view[0] if view else shape, dtype=stored_as)
        ctypes.memmove(owner.data_ptr(), address, size)
        if is_quantized:
            owner = torch._make_per_tensor_quantized_tensor(owner, 1.0, 0)
        return owner.as_strided(shape, view[1], view[2]) if view else owner

    def settings(self) -> object:
        queries = ("are_deterministic_algorithms_enabled", "is_inference_mode_enabled")
        return [
            torch.get_default_dtype(),
            torch.is_grad_enabled(),
            torch.is_anomaly_enabled(),
            torch.is_autocast_enabled(),
            *(getattr(torch, query)() for query in queries if hasattr(torch, query)),
        ]

    def encode(self, value: Any) -> Any:
        if isinstance(value, torch.dtype):
            return {"dtype": str(value).rpartition(".")[2]}
        return super().encode(value)

    def overloads(self, target: Any) -> list[Overload]:
        if inspect.isclass(target):
            return []
        dispatch = torch._jit_internal.boolean_dispatched
        if inspect.isfunction(target):
            if target in dispatch:
                target = dispatch[target]["if_true"]
                return [{"parameters": parameters_of(target, self.encode)}]
            return []
        # One overload from torch.ops, or a function made by torch.library.custom_op.
        own_schema = getattr(getattr(target, "_opoverload", target), "_schema", None)
        if own_schema is not None:
            return [self._from_schema(own_schema, is_method=False, is_raw=True)]
        operator = getattr(target, "_qualified_op_name", None)
        if operator is None:
            owner = getattr(target, "__objclass__", target)
            if not str(getattr(owner, "__module__", None) or "torch").startswith("torch"):
                return []
            operator = "aten::" + getattr(target, "__name__", "")
        schemas = torch._C._jit_get_schemas_for_operator(operator)
        native = [schema for schema in schemas if _has_kernel(schema)]
        is_method = inspect.ismethoddescriptor(target) and hasattr(target, "__objclass__")
        is_raw = hasattr(target, "_qualified_op_name")
        return [self._from_schema(schema, is_method, is_raw) for schema in native]

    def _from_schema(self, schema: Any, is_method: bool, is_raw: bool) -> Overload:
        text = str(schema)
        keywords = text.partition("*, ")[2].partition(") ->")[0]
        parameters = []
        outputs = 0
        for argument in schema.arguments:
            is_keyword = f" {argument.name}," in f"{keywords}," or f" {argument.name}=" in keywords
            default = argument.default_value if argument.has_default_value() else NO_DEFAULT
            hint = _hint(argument)
            if is_keyword and hint == "Tensor" and default is NO_DEFAULT and not is_raw:
                outputs += 1
                continue
            if argument.name in _ENUM_TYPES and type(default) is int:
                default = ...  # known only as a number
            name = "input" if argument.name == "self" and not is_method else argument.name
            passing = "keyword" if is_keyword else "either"
            parameters.append(parameter(name, passing, hint, default, self.encode))
        if is_method:
            parameters.sort(key=lambda each: each["name"] != "self")
        elif outputs:
            hint = "Tensor" if outputs == 1 else "Tensor[]"
            parameters.append(parameter("out", "keyword", hint, ..., self.encode))
        return {"parameters": parameters}


def _hint(argument: Any) -> str:
    declared = str(getattr(argument, "real_type", argument.type))
    if argument.name in _ENUM_TYPES and "int" in declared:
        return declared.replace("int", _ENUM_TYPES[argument.name])
    if declared.endswith(("[int]", "[int]]", "[SymInt]", "[SymInt]]")) and argument.N:
        return f"int[{argument.N}]" + ("?" if declared.startswith("Optional") else "")
    return declared.replace("List[", "Tuple[")


def _has_kernel(schema: Any) -> bool:
    """Tell operators from the overloads that exist only inside TorchScript."""
    name = schema.name + ("." + schema.overload_name if schema.overload_name else "")
    if hasattr(torch._C, "_dispatch_has_kernel"):
        return bool(torch._C._dispatch_has_kernel(name))
    return "Tensor" in str(schema)


def create() -> Adapter:
    return TorchAdapter()
