"""The basics and the ways for TensorFlow."""

import functools
import re
from typing import Any

import numpy
import tensorflow as tf

from ...ways.arrays import is_real, rebuilt, units_of, weights_for
from ...ways.common import fenced_memory, leaves, with_others_fixed


def is_tensor(value: Any) -> bool:
    return isinstance(value, tf.Tensor) and value.dtype.is_numpy_compatible


def tensor_of(array: Any) -> Any:
    return tf.constant(array)


def dtype_of(x: Any) -> Any:
    return numpy.dtype(x.dtype.as_numpy_dtype)


def on_device(call: Any, device: str) -> Any:
    def run(*inputs: Any) -> Any:
        tf.config.set_soft_device_placement(False)  # or a missing kernel would run on the CPU
        tf.config.experimental.enable_tensor_float_32_execution(False)
        with tf.device(device):
            result = call(*map(tf.identity, inputs))
            (tf.identity(0.0) + 1).numpy()  # waits, or a fault would show in some later call
        return result

    return run


def in_graph(operator: Any, *variables: str, **handles: Any) -> Any:
    """Eager mode has no reference variables, so the operator runs in a graph of its own."""

    def placed(name: str, x: Any) -> Any:
        if isinstance(x, list):
            return [placed(name, item) for item in x]
        x = tf.constant(x.numpy(), x.dtype) if tf.is_tensor(x) else x
        return tf.compat.v1.Variable(x, use_resource=False)._ref() if name in variables else x

    def run(**inputs: Any) -> Any:
        inputs.update({name: x.value() for name, x in inputs.items() if isinstance(x, tf.Variable)})
        config = tf.compat.v1.ConfigProto(operation_timeout_in_ms=200)  # nothing feeds a queue
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        config.device_count["CPU"] = len(tf.config.list_logical_devices("CPU"))
        device = tf.identity(0.0).device  # a graph does not heed the device of eager mode
        graph = tf.Graph()
        session = tf.compat.v1.Session(graph=graph, config=config)
        with graph.as_default(), graph.device(device), session:
            made = {name: make() for name, make in handles.items()}
            outputs = operator(**made, **{name: placed(name, x) for name, x in inputs.items()})
            session.run([x.initializer for x in tf.compat.v1.global_variables()])
            results = tf.nest.flatten(session.run(outputs))
        return [tf.constant(result) for result in results if result is not None]

    return run


def array_of(x: Any) -> Any:
    """NumPy's own type for one string would drop the zero bytes at its end."""
    return (
        numpy.asarray(x.numpy(), object)
        if getattr(x, "dtype", None) is tf.string
        else numpy.asarray(x)
    )


def on_plain_words(call: Any, seed: int) -> Any:
    """Each string becomes a number of a few digits, which is also a word."""

    def plain(x: Any) -> Any:
        if x.dtype != tf.string:
            return x
        numbers = numpy.random.default_rng(seed).integers(100, 104, tuple(x.shape))
        return tf.strings.as_string(numbers)

    return lambda *inputs: call(*map(plain, inputs))


def operators_used(call: Any) -> Any:
    """Those that compute on the inputs' own dtypes: all in one text, and then one by one."""

    def run(*inputs: Any) -> Any:
        from tensorflow.python.framework import op_callbacks

        dtypes, names = {x.dtype for x in inputs if not x.dtype.is_integer}, set()

        def note(name: Any, operands: Any, *_: Any, **__: Any) -> None:
            if any(not dtypes or getattr(x, "dtype", None) in dtypes for x in operands):
                names.add(re.sub(r"V\d$", "", tf.compat.as_str(name)))

        op_callbacks.add_op_callback(note)
        try:
            call(*inputs)
        finally:
            op_callbacks.remove_op_callback(note)
        moves = {"Cast", "ExpandDims", "Identity", "Pack", "Rank", "Reshape", "Shape", "Squeeze"}
        return [" ".join(sorted(names - moves)), *sorted(names - moves)[:15]]

    return run


def fenced(call: Any, side: str, slack: int) -> Any:
    def place(x: Any) -> Any:
        array = numpy.asarray(x)
        # TensorFlow insists on this alignment.
        memory = fenced_memory(array.nbytes, side, slack + (side == "end") * (-array.nbytes % 64))
        placed = numpy.frombuffer(memory, array.dtype).reshape(array.shape)
        placed[...] = array
        return tf.experimental.dlpack.from_dlpack(placed.__dlpack__())

    return lambda *inputs: call(*[place(x) if 0 not in x.shape else x for x in inputs])


def batch_with(x: Any) -> Any:
    """Halves keep an index in range, a sequence sorted and a matrix definite."""
    return tf.stack([(x.numpy() / 2).astype(x.dtype.as_numpy_dtype), x])


def vectorized(call: Any) -> Any:
    """The call as the second member of a batch of two."""

    def run(*inputs: Any) -> Any:
        results = tf.vectorized_map(lambda xs: call(*xs), [*map(batch_with, inputs)], False)
        return [y[1] for y in leaves(results)]

    return run


def vectorized_over(call: Any, which: int) -> Any:
    """Only this input has a batch."""

    def run(*inputs: Any) -> Any:
        of_one = with_others_fixed(call, inputs, which)
        return [y[1] for y in leaves(tf.vectorized_map(of_one, batch_with(inputs[which]), False))]

    return run


def loss(call: Any, variety: int) -> Any:
    """A weighted sum of the first result; the others are often only for the backward pass."""

    def run(*inputs: Any) -> Any:
        y = leaves(call(*inputs))[0]
        assert "float" in str(getattr(y, "dtype", "")), "the result has no gradient"
        return tf.reduce_sum(y * weights_for(y, variety))

    return run


def gradient(loss: Any) -> Any:
    def run(*inputs: Any) -> Any:
        reals = [x for x in inputs if is_real(x)]
        with tf.GradientTape() as tape:
            tape.watch(reals)
            total = loss(*inputs)
        return [g if g is None else tf.convert_to_tensor(g) for g in tape.gradient(total, reals)]

    return run


def forward_gradient(loss: Any) -> Any:
    def slope(inputs: Any, x: Any, unit: Any) -> float:
        with tf.autodiff.ForwardAccumulator(x, unit) as accumulator:
            total = loss(*inputs)
        tangent = accumulator.jvp(total)
        assert tangent is not None, "the result has no gradient"
        return float(tangent)

    def slopes(inputs: Any, x: Any) -> Any:
        return rebuilt(x, [slope(inputs, x, unit) for unit in units_of(x)], x.shape)

    return lambda *inputs: [slopes(inputs, x) for x in inputs if is_real(x)]


@functools.lru_cache(maxsize=1)
def compiled(call: Any) -> Any:
    if tf.config.functions_run_eagerly():
        raise NotImplementedError("nothing was compiled")
    return tf.function(call, jit_compile=True, autograph=False)
