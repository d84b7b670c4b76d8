"""JAX as a reference for other code. It is imported only when it is asked."""

from typing import Any

from ...ways.references import by_namesake


def by_jax(arguments: Any, name: str) -> Any:
    import jax.scipy.special

    modules = (jax.nn, jax.scipy.special, jax.numpy.linalg, jax.numpy.fft, jax.numpy, jax.lax)

    def run(*inputs: Any) -> Any:
        was_wide = jax.config.read("jax_enable_x64")
        jax.config.update("jax_enable_x64", True)
        try:
            return by_namesake(arguments, name, modules, jax.numpy.asarray)(*inputs)
        finally:
            jax.config.update("jax_enable_x64", was_wide)

    return run
