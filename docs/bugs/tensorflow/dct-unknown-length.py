# Found by tensorhound in tf.signal.dct (tensorflow 2.22.1): dct under xla: raises Paddings must be non-negative: 0 -1. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(125))
import functools
import numpy
import tensorflow as tf

@functools.lru_cache(maxsize=1)
def compiled_by(call, compiler, shapes, option):
    def compile_part(part):
        function = tf.function(part, jit_compile=compiler == "xla", autograph=False)

        def run(*xs):
            assert not tf.config.functions_run_eagerly(), "nothing was compiled"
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
def with_optimizer_options(call, options):
    def run(*inputs):
        before = tf.config.optimizer.get_experimental_options()
        tf.config.optimizer.set_experimental_options(options)
        try:
            return call(*inputs)
        finally:
            tf.config.optimizer.set_experimental_options({key: before.get(key) for key in options})

    return run
def with_compiled_part(call, compiler):
    """Some programs run their first statements outside, and name the rest as `part`."""
    part = (call.__kwdefaults__ or {}).get("part")
    return functools.partial(call, part=compiler(part)) if part else compiler(call)
def is_tensor(value):
    return isinstance(value, tf.Tensor) and value.dtype.is_numpy_compatible
def call(x0):
    v1 = tf.signal.dct(x0, n=True)
    return [v1]

x0 = tf.constant(numpy.full((2,), 1.0), tf.float32)
try:
    compiled_by(call, "xla", "symbolic", "")(x0)
except Exception as error:
    if type(error).__name__ != "InvalidArgumentError": raise
    sys.exit(f"{error!r:.2000}\nONLY ONE SIDE RAISED")
print("The bug is gone.")
