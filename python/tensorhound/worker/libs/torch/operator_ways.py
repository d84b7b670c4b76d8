"""Ways that single out one of the calls that a function makes of PyTorch."""

from typing import Any

import torch

from ...ways.common import leaves
from .ways import as_dtype, is_inexact, is_tensor


def with_calls_through(call: Any, inputs: Any, make: Any) -> Any:
    """`make` gets the name, the function and the arguments of each call that takes a tensor."""

    class Diverting(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(self, f: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            name = torch.overrides.resolve_name(f)
            if not name or name.endswith("__get__") or not any(map(is_tensor, leaves(args))):
                return f(*args, **(kwargs or {}))
            return make(name, f, args, kwargs or {})

    with Diverting():
        return call(*inputs)


def up_to_call(call: Any, index: int, side: str) -> Any:
    """Stops "before" or "after" that call, and gives its name."""

    class Reached(BaseException):
        pass

    def run(*inputs: Any) -> Any:
        names = []

        def make(name: str, f: Any, args: Any, kwargs: Any) -> Any:
            names.append(name)
            y = f(*args, **kwargs) if len(names) <= index or side == "after" else None
            if len(names) > index:
                raise Reached
            return y

        try:
            with_calls_through(call, inputs, make)
        except Reached:
            return names[-1]
        return ""

    return run


def carefully(f: Any, args: Any, kwargs: Any) -> Any:
    """In float64, on contiguous copies, and with slopes from finite differences."""
    items, form = torch.utils._pytree.tree_flatten((args, kwargs))
    places = [at for at, x in enumerate(items) if is_tensor(x) and is_inexact(x)]
    plain = f(*args, **kwargs)
    if not places or not is_tensor(plain) or not is_inexact(plain):
        return plain
    if any(torch._C._is_alias_of(plain, items[at]) for at in places):
        return plain

    def at_point(point: Any) -> Any:
        wide = list(items)
        for at, part in zip(places, point.split([items[at].numel() for at in places])):
            wide[at] = part.view(items[at].shape)
        wide_args, wide_kwargs = torch.utils._pytree.tree_unflatten(wide, form)
        return f(*wide_args, **wide_kwargs).detach()

    x = torch.cat([as_dtype(items[at].to_dense(), 64).reshape(-1) for at in places])
    point = x.detach()
    y = at_point(point)
    if plain.requires_grad and 0 < len(x) <= 256 and not (x.is_complex() or y.is_complex()):
        steps = 1e-6 * torch.eye(len(x)).to(x)
        slopes = torch.stack([at_point(point + h) - at_point(point - h) for h in steps], -1) / 2e-6
        y = y + slopes @ (x - point)
    elif plain.requires_grad:
        return plain
    if plain.layout != torch.strided:
        return y.to(plain.dtype).to_sparse(layout=plain.layout)
    return torch.empty_like(plain).copy_(y)  # what follows may depend on its layout


def with_careful_operator(call: Any, chosen: str) -> Any:
    def make(name: str, f: Any, args: Any, kwargs: Any) -> Any:
        return carefully(f, args, kwargs) if name == chosen else f(*args, **kwargs)

    return lambda *inputs: with_calls_through(call, inputs, make)
