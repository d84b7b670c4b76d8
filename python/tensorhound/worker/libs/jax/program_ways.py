"""Ways for programs under jax.jit."""

import functools
from typing import Any

import jax

from ...ways.common import leaves
from ...ways.programs import with_compiled_part
from ...ways.transforms import loss
from .ways import gradient


@functools.lru_cache(maxsize=1)
def disabled_passes() -> Any:
    return []


def only_traced(part: Any) -> Any:
    def run(*xs: Any) -> Any:
        traced = jax.make_jaxpr(part)(*xs)
        return jax.core.eval_jaxpr(traced.jaxpr, traced.consts, *xs)

    return run


def jitted(part: Any) -> Any:
    if jax.config.jax_disable_jit:
        raise NotImplementedError("nothing was compiled")
    options = {"xla_disable_hlo_passes": ",".join(disabled_passes())}
    return jax.jit(part, compiler_options=options) if disabled_passes() else jax.jit(part)


def compiled_by(call: Any, compiler: str, shapes: str, option: str) -> Any:
    """JAX itself keeps what it has compiled."""
    stage = only_traced if compiler == "jaxpr" else jitted
    return lambda *inputs: with_compiled_part(call, stage)(*inputs)


def with_gradients(call: Any) -> Any:
    return lambda *inputs: [*leaves(call(*inputs)), *gradient(loss(call, 1))(*inputs)]


def parts_used(call: Any) -> Any:
    return lambda *inputs: ["pass " + name for name in ("algsimp", "constant_folding", "fusion")]


def without_part(call: Any, part: str) -> Any:
    def run(*inputs: Any) -> Any:
        disabled_passes().append(part.split()[1])
        try:
            return call(*inputs)
        finally:
            disabled_passes().clear()

    return run
