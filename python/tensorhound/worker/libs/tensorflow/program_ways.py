"""Ways for programs under tf.function: as a plain graph, optimised by Grappler, or through XLA."""

import functools
from typing import Any

import tensorflow as tf

from ...ways.common import leaves
from ...ways.programs import with_compiled_part
from .ways import gradient, is_tensor, loss


def with_optimizer_options(call: Any, options: Any) -> Any:
    def run(*inputs: Any) -> Any:
        before = tf.config.optimizer.get_experimental_options()
        tf.config.optimizer.set_experimental_options(options)
        try:
            return call(*inputs)
        finally:
            tf.config.optimizer.set_experimental_options({key: before.get(key) for key in options})

    return run


@functools.lru_cache(maxsize=1)
def compiled_by(call: Any, compiler: str, shapes: str, option: str) -> Any:
    def compile_part(part: Any) -> Any:
        function = tf.function(part, jit_compile=compiler == "xla", autograph=False)

        def run(*xs: Any) -> Any:
            if tf.config.functions_run_eagerly():
                raise NotImplementedError("nothing was compiled")
            if shapes == "static":
                return function(*xs)
            types = [
                tf.TensorSpec([None] * len(x.shape), x.dtype) if is_tensor(x) else x for x in xs
            ]
            return function.get_concrete_function(*types)(*xs)

        return run

    # Grappler leaves small graphs alone unless it is told otherwise.
    options = {"disable_meta_optimizer": compiler == "graph", "min_graph_nodes": -1}
    return with_optimizer_options(with_compiled_part(call, compile_part), options)


def with_gradients(call: Any) -> Any:
    return lambda *inputs: [*leaves(call(*inputs)), *gradient(loss(call, 1))(*inputs)]


def parts_used(call: Any) -> Any:
    names = ["constant_folding", "shape_optimization", "arithmetic_optimization", "remapping"]
    return lambda *inputs: ["pass " + name for name in [*names, "dependency_optimization"]]


def without_part(call: Any, part: str) -> Any:
    compiled_by.cache_clear()
    return with_optimizer_options(call, {part.split()[1]: False})
