"""inputs() and accepts(). The engine decides; this only turns real values into text and back."""

from __future__ import annotations

import ctypes
import sys
from typing import Any, Dict, Iterator, Tuple

from . import _engine
from .worker import decoding, examples, libs, names

_MOST_UNBUILDABLE_IN_A_ROW = 100

Stage = Tuple[Tuple[Any, ...], Dict[str, Any]]


class Inputs(Stage):
    """(args, kwargs) of a call. For a class, `init` holds those of its constructor."""

    init: Stage | None = None


class Constructed:
    """A class with its constructor's arguments, to stand for the API in accepts()."""

    def __init__(self, api: Any, /, *args: Any, **kwargs: Any) -> None:
        self.api = api
        self.init = (args, kwargs)


def inputs(
    api: Any, n: int = 100, seed: int = 0, valid: bool = True, device: str = "cpu"
) -> Iterator[Inputs]:
    """Yield n calls that obey the API's rules or, with valid=False, break exactly one.

    They come straight from the rules, and have not been run. `api` is a dotted name or the object.
    """
    if n < 0 or not 0 <= seed < 2**64:
        raise ValueError("n must not be negative, and seed must be from 0 to 2**64 - 1")
    request = {"inputs": _name_of(api), "seed": int(seed), "valid": bool(valid)}
    _engine.ask({**request, "part": 0, "most": 0})  # a mistake shows here, not in the loop
    return _generate(request, n, str(device))


def accepts(api: Any, /, *args: Any, **kwargs: Any) -> bool:
    """Predict from the API's rules whether it would take these arguments, without calling it."""
    stages = [api.init, (args, kwargs)] if isinstance(api, Constructed) else [(args, kwargs)]
    name = _name_of(api.api if isinstance(api, Constructed) else api)
    try:
        call = examples.encode_call(name, stages)
    except (AttributeError, ImportError):
        _engine.ask({"accepts": {"api": name}})  # for its message, which has the nearest names
        raise
    return bool(_engine.ask({"accepts": call})[0]["accepts"])


def _generate(request: dict[str, Any], left: int, device: str) -> Iterator[Inputs]:
    adapter = libs.for_api(request["inputs"])

    def moved(value: Any) -> Any:
        if isinstance(value, (list, tuple)):
            return type(value)(map(moved, value))
        if isinstance(value, str):
            return device if value == "cpu" else value
        is_tensor = hasattr(value, "shape") and hasattr(value, "dtype")
        return adapter.to_device(value, device) if is_tensor and device != "cpu" else value

    part = unbuildable = 0
    while left > 0:
        reply, elements = _engine.ask({**request, "part": part, "most": left})
        buffer = ctypes.create_string_buffer(elements)
        decode = decoding.decoder(adapter, ctypes.addressof(buffer))
        for line in reply["calls"].split("\n")[1:]:
            try:
                stages = decode(line)[0]
            except Exception:
                # The library has no such tensor, as with sparse ones of some dtypes.
                unbuildable += 1
                if unbuildable > _MOST_UNBUILDABLE_IN_A_ROW:
                    raise
                continue
            unbuildable = 0
            *init, last = [
                (moved(tuple(args)), {name: moved(value) for name, value in kwargs.items()})
                for args, kwargs in stages
            ]
            call = Inputs(last)
            call.init = init[0] if init else None
            left -= 1
            yield call
        part += 1


def _name_of(api: Any) -> str:
    """The shortest public name of the object, since its own is often a private module's."""
    if isinstance(api, str):
        return api
    member = getattr(api, "__name__", None) or getattr(api, "_name", "")
    found = [
        f"{module_name}.{name}"
        for module_name, module in list(sys.modules.items())
        for name in {member, member.partition("_")[2]}
        if getattr(module, "__dict__", {}).get(name) is api and module_name != "__main__"
    ]
    package = str(getattr(getattr(api, "__objclass__", api), "__module__", "")).partition(".")[0]
    method = getattr(getattr(sys.modules.get(package), "Tensor", None), member, None)
    if method is api:
        found.append(f"{package}.Tensor.{member}")
    if not found:
        raise _engine.Error(
            f"{api!r} is in no module that a worker could import. Pass its dotted name."
        )
    return names.with_alias(
        min(found, key=lambda name: (not name.startswith(package), "._" in name, len(name), name))
    )
