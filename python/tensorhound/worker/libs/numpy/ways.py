"""Ways for NumPy."""

from typing import Any

import numpy

from ...ways.common import fenced_memory


def soil_caches(byte: int) -> None:
    """NumPy hands out small freed blocks again without asking malloc."""
    for size in range(1, 1024):
        numpy.empty(size, "uint8").fill(byte)


def on_contiguous(call: Any) -> Any:
    return lambda *inputs: call(*[x.copy(order="C") for x in inputs])


def fenced(call: Any, side: str, slack: int) -> Any:
    def place(x: Any) -> Any:
        placed = numpy.frombuffer(fenced_memory(x.nbytes, side, slack), x.dtype).reshape(x.shape)
        placed[...] = x
        return placed

    return lambda *inputs: call(*[place(x) if x.size else x for x in inputs])


def into(call: Any, layout: str) -> Any:
    def run(*inputs: Any) -> Any:
        y = call(*[x.copy() for x in inputs])
        out = numpy.full((*y.shape, 2 if layout == "strided" else 1), 7, y.dtype)[..., 0]
        out = out.copy(order="F") if layout == "transposed" else out
        call(*inputs, out=out)
        return out

    return run


def into_input(call: Any, which: int) -> Any:
    return lambda *inputs: (call(*inputs, out=inputs[which]), inputs[which])[1]
