"""The basics and the ways for Keras. Each asks which back end is in use when it runs."""

import functools
import importlib
import os
import sys
from typing import Any

import keras
import numpy

from ...ways.arrays import is_real
from ...ways.common import leaves


def is_tensor(value: Any) -> bool:
    return keras.ops.is_tensor(value) or isinstance(value, (numpy.ndarray, numpy.generic))


def dtype_of(x: Any) -> Any:
    is_numpys = isinstance(x.dtype, numpy.dtype)
    return x.dtype if is_numpys else numpy.dtype(keras.backend.standardize_dtype(x.dtype))


def array_of(x: Any) -> Any:
    is_numpys = isinstance(x, (numpy.ndarray, numpy.generic))
    return numpy.asarray(x if is_numpys else keras.ops.convert_to_numpy(x))


def tensor_of(array: Any) -> Any:
    """What a back end might cut to 32 bits stays with NumPy."""
    return array if array.itemsize > 4 else keras.ops.convert_to_tensor(array)


def copies_of_keras() -> Any:
    """By back end, the package's names and its modules. They last as long as the process."""
    return vars(sys).setdefault("_copies_of_keras", {})


def switch_to(back_end: str) -> None:
    """As keras.config.set_backend does, but each back end is imported only once."""
    if keras.backend.backend() == back_end:
        return
    copies = copies_of_keras()
    if keras.backend.backend() not in copies:
        modules = {name: each for name, each in sys.modules.items() if name.startswith("keras.")}
        copies[keras.backend.backend()] = dict(vars(keras)), modules
    if back_end not in copies:
        for name in [name for name in sys.modules if name.partition(".")[0] == "keras"]:
            del sys.modules[name]
        os.environ["KERAS_BACKEND"] = back_end
        try:
            fresh = importlib.import_module("keras")
            fresh.config.disable_traceback_filtering()  # or it hides where an error was raised
            modules = {name: x for name, x in sys.modules.items() if name.startswith("keras.")}
            copies[back_end] = dict(vars(fresh)), modules
        finally:
            sys.modules.update(copies[keras.backend.backend()][1], keras=keras)
    vars(keras).update(copies[back_end][0])
    sys.modules.update(copies[back_end][1])


def on_back_end(call: Any, back_end: str) -> Any:
    def run(*inputs: Any) -> Any:
        usual, arrays = keras.backend.backend(), [array_of(x) for x in inputs]
        switch_to(back_end)
        try:
            results = leaves(call(*map(tensor_of, arrays)))
            return [array_of(y) if is_tensor(y) else y for y in results]
        finally:
            switch_to(usual)

    return run


def batch_with(x: Any, axis: int) -> Any:
    """Halves keep an index in range, a sequence sorted and a matrix definite."""
    array = array_of(x)
    return tensor_of(numpy.stack([(array / 2).astype(array.dtype), array], axis))


def batched(function: Any, axis: int) -> Any:
    def run(*inputs: Any) -> Any:
        batches = [keras.ops.moveaxis(x, axis, 0) for x in inputs]
        return keras.ops.vectorized_map(lambda xs: function(*xs), batches)

    return run


def total_of(y: Any) -> Any:
    return keras.ops.sum(y)


def gradient(loss: Any) -> Any:
    def run(*inputs: Any) -> Any:
        back_end, places = keras.backend.backend(), [i for i, x in enumerate(inputs) if is_real(x)]
        library = importlib.import_module(back_end)
        inputs = tuple(map(keras.ops.convert_to_tensor, inputs))
        if back_end == "jax":
            return library.grad(loss, places)(*inputs)
        if back_end == "torch":
            return library.func.grad(loss, tuple(places))(*inputs)
        if back_end != "tensorflow":
            raise NotImplementedError(f"the back end {back_end} has no gradients")
        with library.GradientTape() as tape:
            tape.watch([inputs[i] for i in places])
            total = loss(*inputs)
        slopes = tape.gradient(total, [inputs[i] for i in places])
        return [None if each is None else library.convert_to_tensor(each) for each in slopes]

    return run


@functools.lru_cache(maxsize=1)
def compiled(call: Any) -> Any:
    """As a model's steps are by default."""
    back_end = keras.backend.backend()
    if back_end not in ("jax", "tensorflow"):
        raise NotImplementedError(f"nothing is compiled on the back end {back_end}")
    library = importlib.import_module(back_end)
    return library.jit(call) if back_end == "jax" else library.function(call, autograph=False)
