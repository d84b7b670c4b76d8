"""JAX. It compiles every new shape, which takes as long as a thousand calls."""

from __future__ import annotations

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax._src import xla_bridge

from ...parameters import Overload, parameters_of
from ...ways import shared_ways, ways_beside
from ..base import Adapter, Stored, View
from ..numpy.adapter import NUMPY_DTYPES, array_from_memory, encode_numpy, stored_array

_lowered: set[Any] = set()  # functions, each with the dtypes of its arrays


def _arrays_in(value: Any) -> list[Any]:
    return [leaf for leaf in jax.tree_util.tree_leaves(value) if isinstance(leaf, jax.Array)]


class JaxAdapter(Adapter):
    way_files = (
        *shared_ways("common", "arrays", "array_programs", "programs", "slopes", "transforms"),
        *ways_beside(__file__, "ways", "program_ways"),
    )
    from_numpy = "jax.numpy.asarray(array)"

    def facts(self) -> dict[str, Any]:
        return {
            "name": "jax",
            "version": jax.__version__,
            "dtypes": [*NUMPY_DTYPES, "bfloat16"],
            "dialect": {
                "import_line": 'import jax\njax.config.update("jax_enable_x64", True)',
                "dtype": 'jax.numpy.dtype("{name}")',
                "literal": "jax.numpy.array({elements}, {dtype})",
                "tiled": "jax.numpy.resize({tensor}, {shape})",
                "constant": "jax.numpy.full({shape}, {element}, {dtype})",
            },
            "assert_markers": ["RET_CHECK failure"],
            "memory_markers": ["RESOURCE_EXHAUSTED", "Out of memory"],
            "plumbing": ["absl::", "tsl::", "Eigen::"],
            "compile_seconds": 0.1,
            "prefers_devices": True,
            "compiles_each_shape": True,
            "constants": {},
        }

    def dtype(self, name: str) -> Any:
        return jnp.dtype(name)

    def tensor(self, dtype: str, shape: list[int], address: int, size: int, view: View) -> Any:
        return jax.device_put(array_from_memory(np.dtype(dtype), shape, address, size, view))

    def encode_own(self, value: Any) -> Any:
        if isinstance(value, type(jnp.float32)):
            return {"dtype": jnp.dtype(value).name}
        is_array = isinstance(value, jax.Array) and not isinstance(value, jax.core.Tracer)
        return encode_numpy(np.asarray(value) if is_array else value)

    def stored(self, value: Any) -> Stored | None:
        return stored_array(np.asarray(value)) if isinstance(value, jax.Array) else None

    def set_up_worker(self) -> None:
        jax.config.update("jax_enable_x64", True)
        jax.config.update("jax_traceback_filtering", "off")  # or it hides where an error was raised

    def survives_a_fork(self) -> bool:
        return not xla_bridge._backends

    def native_objects(self) -> list[str]:
        return ["+*/jaxlib/*"]

    def doc_preamble(self) -> str:
        return "import jax, jax.numpy as jnp, numpy as np; from jax import lax"

    def to_device(self, tensor: Any, device: str) -> Any:
        platform, _, number = device.partition(":")
        return jax.device_put(tensor, jax.devices(platform)[int(number or 0)])

    def dialect_on(self, device: str) -> dict[str, str]:
        platform, _, number = device.partition(":")
        dialect: dict[str, str] = self.facts()["dialect"]
        place = f'jax.devices("{platform}")[{int(number or 0)}]'
        for pattern in ("literal", "constant"):
            dialect[pattern] = f"jax.device_put({dialect[pattern]}, {place})"
        dialect["import_line"] += '\njax.config.update("jax_default_matmul_precision", "highest")'
        return dialect

    def wait_for(self, result: Any) -> None:
        jax.block_until_ready(result)

    def dry_run_of(self, function: Any) -> Any:
        """Tracing checks the shapes, and lowering the dtypes. Neither compiles."""

        def run(*args: Any, **kwargs: Any) -> None:
            def arrays() -> list[Any]:
                return _arrays_in(function(*args, **kwargs))

            kind = function, *(x.dtype for x in _arrays_in([args, kwargs]))
            try:
                if kind in _lowered:
                    jax.eval_shape(arrays)
                else:
                    jax.jit(arrays).lower()
                    _lowered.add(kind)
            except (jax.errors.JAXTypeError, jax.errors.JAXIndexError):  # it needs real values
                jax.block_until_ready(function(*args, **kwargs))

        return run

    def overloads(self, target: Any) -> list[Overload]:
        # A ufunc shows only *args, and keeps its real signature on the function inside.
        inner = getattr(target, "_func", None) if isinstance(target, jnp.ufunc) else None
        parameters = parameters_of(inner, self.encode) if inner else None
        return [{"parameters": parameters}] if parameters else []


def create() -> Adapter:
    return JaxAdapter()
