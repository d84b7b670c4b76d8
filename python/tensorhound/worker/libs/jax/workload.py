"""Records the primitives of each function that JAX traces, as calls of its public functions."""

from __future__ import annotations

import contextlib
import functools
import inspect
import string
import sys
from typing import Any

import jax
import numpy as np
from jax._src import core

from ...examples import encode_stages
from ...workload.journal import JOURNAL, place_of
from .adapter import JaxAdapter

_FOLDER = jax.__path__[0]


class _Shapes(JaxAdapter):
    def encode_own(self, value: Any) -> Any:
        """A traced array has no values. A constant's are left out alike."""
        if isinstance(value, np.dtype):
            return {"dtype": value.name}
        if not hasattr(value, "shape") or not hasattr(value, "dtype"):
            return None
        return {"tensor": {"dtype": value.dtype.name, "shape": list(map(int, value.shape))}}


def _subscripts_of(left: Any, right: Any, dimension_numbers: Any) -> str:
    (left_summed, right_summed), (left_batch, right_batch) = dimension_numbers
    first = string.ascii_lowercase[: left.ndim]
    second = list(string.ascii_lowercase[left.ndim : left.ndim + right.ndim])
    for own, other in zip((*right_summed, *right_batch), (*left_summed, *left_batch)):
        second[own] = first[other]
    free = [x for x in (*first, *second) if (x in first) != (x in second)]
    return f"{first},{''.join(second)}->{''.join([*(first[axis] for axis in left_batch), *free])}"


@functools.lru_cache(maxsize=None)
def _parameters_of(primitive: str) -> dict[str, inspect.Parameter]:
    function = getattr(jax.lax, primitive, None)
    return dict(inspect.signature(function).parameters) if callable(function) else {}


def _as_call(primitive: str, args: Any, options: dict[str, Any]) -> tuple[str, Any, Any]:
    """The API is empty for one that only holds other code, such as a loop."""
    if primitive == "dot_general":  # no call can hold its nested lists
        subscripts = _subscripts_of(args[0], args[1], options["dimension_numbers"])
        return "jax.numpy.einsum", [subscripts, *args], {}
    parameters = _parameters_of(primitive)
    if not parameters or any("jaxpr" in name or name == "branches" for name in options):
        return "", (), {}
    kwargs = {k: v for k, v in options.items() if k in parameters and v is not None}
    takes_a_list = next(iter(parameters)) == "operands"
    return f"jax.lax.{primitive}", [list(args)] if takes_a_list else args, kwargs


def start() -> None:
    bind, encode = core.Primitive.bind, _Shapes().encode

    @functools.wraps(bind)
    def recorded(primitive: Any, *args: Any, **options: Any) -> Any:
        if any(isinstance(x, core.Tracer) for x in args):
            with contextlib.suppress(Exception):  # such as for a size that is symbolic
                api, *stage = _as_call(primitive.name, args, options)
                call = encode_stages(api, [stage], encode)
                place = place_of(sys._getframe(1), _FOLDER)
                if api and JOURNAL.wants(api, place, repr(call)):
                    JOURNAL.add(call, place)
        return bind(primitive, *args, **options)

    core.Primitive.bind = recorded
