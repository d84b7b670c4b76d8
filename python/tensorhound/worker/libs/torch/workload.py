"""Records the calls of PyTorch's public functions, and of the user's own operators."""

from __future__ import annotations

import sys
import threading
from types import FrameType
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from ...examples import encode_stages
from ...given import GivenElements
from ...recipes import layout_of
from ...workload.imports import after_import
from ...workload.journal import JOURNAL, Place, place_of
from ...workload.summaries import summary_of
from . import own_operators
from .adapter import TorchAdapter

MOST_SUMMARIZED_ELEMENTS = 2**16
# Most of a training run's calls are its optimiser's, and each step repeats them.
OPTIMIZER_CALLS_SEEN_IN_FULL = 20_000
SHARE_OF_LATER_OPTIMIZER_CALLS = 1 / 16
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # its multiples fall into no step with any number of parameters
_FOLDER = torch.__path__[0]
_OPTIMIZERS = _FOLDER + "/optim/"
_NAMESPACES = ("nn.functional", "", "linalg", "fft", "special", "nn.init", "Tensor")
# These take the user's data as Python numbers, or only move a tensor about.
_LEFT_OUT = """tensor as_tensor asarray new_tensor new scalar_tensor frombuffer sparse_coo_tensor
    cpu cuda xpu pin_memory share_memory_ requires_grad_ __deepcopy__ __reduce_ex__ __setstate__
    __repr__ __format__ __array__ __array_wrap__ __iter__ backward"""
_BACKWARD_PASSES = {id(torch.Tensor.backward), id(torch.autograd.backward), id(torch.autograd.grad)}
_is_compiling = getattr(getattr(torch, "compiler", None), "is_dynamo_compiling", bool)
_has_torch_function = torch.overrides.has_torch_function
_Tensor = torch.Tensor
_PLAIN_TYPES = {int, bool, str, type(None), torch.dtype, torch.memory_format, torch.layout}


def _public_functions() -> dict[int, str]:
    names: dict[int, str] = {}
    left_out = _LEFT_OUT.split()
    for path in _NAMESPACES:
        space: Any = torch
        for part in filter(None, path.split(".")):
            space = getattr(space, part)
        members = {n: getattr(space, n) for n in dir(space)} if space is _Tensor else vars(space)
        # An alias mostly has the longer name, as `multiply` and `__matmul__` have.
        for name in sorted(members, key=len):
            if callable(members[name]) and name not in left_out:
                names.setdefault(id(members[name]), ".".join(filter(None, ("torch", path, name))))
    return names


def _kinds_of(values: Any, numbers: list[Any]) -> tuple[Any, ...]:
    kinds: list[Any] = []
    for value in values:
        kind = type(value)
        if kind in _PLAIN_TYPES:
            kinds.append(value)
        elif isinstance(value, _Tensor):
            is_dense = value.layout is torch.strided
            kinds.append(
                (value.shape, is_dense and value.stride(), value.dtype, value.requires_grad)
            )
        elif isinstance(value, (list, tuple)):
            kinds.append(_kinds_of(value, numbers))
        else:
            kinds.append(kind)
            if isinstance(value, float):
                numbers.append(value)
    return tuple(kinds)


class _Summarizer(TorchAdapter):
    def encode_own(self, value: Any) -> Any:
        if not isinstance(value, _Tensor):
            return super().encode_own(value)
        if value.layout is not torch.strided or value.is_quantized:
            return {}
        shape, strides, offset = list(value.shape), value.stride(), value.storage_offset()
        layout = layout_of(shape, strides, offset)
        recipe = {"dtype": str(value.dtype)[6:], "shape": shape, "layout": layout}
        if not value.is_contiguous():
            recipe.update(strides=strides, offset=offset % 64)  # more would not change alignment
        return {"tensor": {**recipe, **(summary_of(_sample_of(value)) if value.numel() else {})}}


def _sample_of(tensor: Any) -> Any:
    """A copy, since a tensor whose memory NumPy has seen can no longer be resized."""
    sample = tensor.detach()
    while sample.numel() > MOST_SUMMARIZED_ELEMENTS:
        axis = max(range(sample.dim()), key=sample.size)
        sample = sample[(slice(None),) * axis + (slice(None, None, 3),)]
    dtype = sample.dtype
    if dtype.is_floating_point or dtype.is_complex:
        dtype = torch.complex128 if dtype.is_complex else torch.float64
    return sample.to(device="cpu", dtype=dtype, copy=True).numpy()


def _has_real_values(tensors: list[Any]) -> bool:
    """Reading a tensor under a tracer would become part of the trace."""
    if torch._C._len_torch_dispatch_stack() or torch._C._is_tracing():
        return False
    return not any(x.is_cuda for x in tensors) or not torch.cuda.is_current_stream_capturing()


def _tensors_in(values: Any) -> list[Any]:
    if isinstance(values, (list, tuple)):
        return [tensor for value in values for tensor in _tensors_in(value)]
    return [values] if isinstance(values, _Tensor) else []


class Recorder(TorchFunctionMode):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self._names = _public_functions()
        summarizer = _Summarizer()
        self._encode = (GivenElements(summarizer) if JOURNAL.keeps_elements else summarizer).encode
        self._awaiting_backward: list[str] = []
        self._optimizer_calls = 0

    def __torch_function__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if _is_compiling():
            return function(*args, **kwargs)
        api = self._names.get(id(function)) or own_operators.name_of(function)
        if not api:
            if id(function) in _BACKWARD_PASSES:
                self._note_backward()
            return function(*args, **kwargs)
        caller = sys._getframe(1)
        if caller.f_code.co_filename.startswith(_OPTIMIZERS):
            count = self._optimizer_calls = self._optimizer_calls + 1
            is_late = count > OPTIMIZER_CALLS_SEEN_IN_FULL
            if is_late and count * _GOLDEN_RATIO % 1 > SHARE_OF_LATER_OPTIMIZER_CALLS:
                return function(*args, **kwargs)
        written = self._note(api, function, args, kwargs, caller)
        if not written:
            return function(*args, **kwargs)
        is_kept = False
        try:
            result = function(*args, **kwargs)
            may_write = result is None and (api.endswith("_") or api.startswith("torch.ops."))
            is_kept = may_write or bool(_tensors_in(result))
            if not is_kept:
                self._names.pop(id(function), None)
            return result
        finally:
            if not is_kept:
                JOURNAL.write({"undone": written})

    def _note(self, api: str, function: Any, args: Any, kwargs: Any, caller: FrameType) -> str:
        """Returns the call's id if it was written down."""
        with torch._C.DisableTorchFunction():
            try:
                place, has_gradients = place_of(caller, _FOLDER), torch.is_grad_enabled()
                if not _is_wanted(api, place, args, kwargs, has_gradients):
                    return ""
                if api.endswith("etitem__") and not isinstance(args[1], _Tensor):
                    return ""  # no call can hold slices, and a list may be the user's data
                if not has_gradients:
                    self._note_function_around(caller)
                source = {}
                if api.startswith("torch.ops.") and not api.startswith("torch.ops.aten."):
                    source = _source_of(api, own_operators.module_of_operator(function, caller))
                    if not source:
                        return ""
                return self._write({"api": api, **source}, place, args, kwargs, has_gradients)
            except Exception:  # its tensors may be fake, nested or inside a transform
                return ""

    def _note_function_around(self, caller: FrameType) -> None:
        """No mode hears of an autograd.Function, but only of the calls in its `forward`."""
        found = own_operators.function_around(caller)
        if not found:
            return
        kind, args, outside = found
        place = place_of(outside, _FOLDER)
        name = f"{kind.__qualname__}.apply"
        if not _is_wanted(name, place, args, {}, True):
            return
        source = _source_of(name, "" if "<" in name else kind.__module__)
        if source:
            call = {**source, "api": f"{source['import']}.{name}"}
            self._write(call, place, args, {}, has_gradients=True)

    def _write(
        self, call: dict[str, Any], place: Place, args: Any, kwargs: Any, has_gradients: bool
    ) -> str:
        tensors = _tensors_in([args, list(kwargs.values())])
        if not _has_real_values(tensors):
            return ""
        call = {**call, **encode_stages(call["api"], [(args, kwargs)], self._encode)}
        written = JOURNAL.add(call, place)
        if has_gradients and any(tensor.requires_grad for tensor in tensors):
            self._awaiting_backward.append(written)
        return written

    def _note_backward(self) -> None:
        if self._awaiting_backward:
            JOURNAL.write({"differentiated": self._awaiting_backward})
            self._awaiting_backward = []


def _is_wanted(api: str, place: Place, args: Any, kwargs: Any, has_gradients: bool) -> bool:
    numbers: list[Any] = []
    named = (tuple(kwargs), _kinds_of(kwargs.values(), numbers)) if kwargs else None
    kinds = _kinds_of(args, numbers), named, has_gradients
    return JOURNAL.wants(api, place, kinds, tuple(numbers))


def _source_of(api: str, module: str) -> dict[str, str]:
    source = own_operators.importable(module)
    if not source:
        JOURNAL.note(f"{api} is left out, since no worker could import it. Define it in a module.")
    return source


def _sees_no_recorder(values: Any) -> bool:
    """Attention layers leave their fused kernels for slower ones wherever a mode is on."""
    if _is_compiling() or not isinstance(torch.overrides._get_current_function_mode(), Recorder):
        return bool(_has_torch_function(values))
    with torch.overrides._pop_mode_temporarily():
        return bool(_has_torch_function(values))


def _keep_dynamo_out() -> None:
    """Or it would compile the recorder wherever that runs between two graphs."""
    frames = torch._C._dynamo.eval_frame
    for function in (Recorder.__torch_function__, _sees_no_recorder):
        if hasattr(frames, "set_code_exec_strategy"):
            skip = frames._FrameAction.SKIP
            frames.set_code_exec_strategy(function.__code__, frames._FrameExecStrategy(skip, skip))
        else:
            frames.skip_code(function.__code__)


def start() -> None:
    recorder = Recorder()
    _keep_dynamo_out()
    torch.overrides.has_torch_function = _sees_no_recorder
    torch.jit._builtins._register_builtin(_sees_no_recorder, "aten::has_torch_function")
    # A mode is on only in the thread that has entered it.
    thread: Any = threading.Thread
    run_thread = thread._bootstrap_inner

    def run_recorded(self: Any) -> None:
        with recorder:
            run_thread(self)

    thread._bootstrap_inner = run_recorded
    recorder.__enter__()
    note = "calls inside torch.compile are not seen. To record them, set TORCHDYNAMO_DISABLE=1."
    after_import("torch._inductor.compile_fx", lambda: JOURNAL.note(note))
