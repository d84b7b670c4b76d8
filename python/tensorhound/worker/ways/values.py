"""Ways that give a program other inputs, from which the engine learns what rounding can do."""

import importlib
import random
from typing import Any

from .arrays import as_dtype, elements, is_inexact, is_real, mapped, rebuilt, uniform_like


def in_float64(call: Any) -> Any:
    return lambda *inputs: call(*[as_dtype(x, 64) if is_inexact(x) else x for x in inputs])


def in_float32(call: Any) -> Any:
    return lambda *inputs: call(*[as_dtype(x, 32) if is_inexact(x) else x for x in inputs])


def with_limits_of(call: Any, library: str, dtype: str) -> Any:
    """The library's `finfo` tells of this dtype, whichever it is asked about."""

    def run(*inputs: Any) -> Any:
        module = importlib.import_module(library)
        finfo = module.finfo
        module.finfo = lambda *_: finfo(getattr(module, dtype))  # type: ignore[attr-defined]
        try:
            return call(*inputs)
        finally:
            module.finfo = finfo  # type: ignore[attr-defined]

    return run


def on_changed(call: Any, change: Any) -> Any:
    """`change` gets an inexact input in float64, its module, and a source of random numbers."""

    def changed(x: Any, index: int) -> Any:
        def draw(seed: int) -> Any:
            return uniform_like(x, 64 * seed + index)

        return mapped(x, lambda wide, module: change(wide, module, draw))

    return lambda *xs: call(*[changed(x, i) if is_inexact(x) else x for i, x in enumerate(xs)])


def nudged(call: Any, seed: int, share: float, share_of_largest: float, step: float) -> Any:
    """Moves each element up or down at random, by a half to the whole of these amounts."""

    def change(x: Any, module: Any, draw: Any) -> Any:
        sizes = module.where(module.isfinite(x), abs(x), 0 * draw(0))
        largest = sizes.max() if 0 not in x.shape else 0
        turns = [2 * draw(2 * seed + part) - 1 for part in range(1 + ("complex" in str(x.dtype)))]
        noise = sum(unit * (turn + module.sign(turn)) / 2 for unit, turn in zip((1, 1j), turns))
        return x + noise * (share * sizes + share_of_largest * largest + step)

    return on_changed(call, change)


def nudged_by_value(call: Any, seed: int, share: float, share_of_largest: float, _: float) -> Any:
    """Like `nudged`, but elements of one size move alike, and zeros stay."""

    def change(x: Any, module: Any, draw: Any) -> Any:
        sizes = module.where(module.isfinite(x), abs(x), 0 * draw(0))
        largest = sizes.max() if 0 not in x.shape else 0
        sizes = sizes + (sizes == 0)
        turn = module.sin(1e4 * (seed + 1) * module.log(sizes) + seed + 1)
        noise = (turn + module.sign(turn)) / 2
        return x + noise * (x / sizes) * (share * sizes + share_of_largest * largest)

    return on_changed(call, change)


def to_grid(x: Any, seed: int, share: float, share_of_largest: float) -> Any:
    """A step of the grid is the greater of these shares, of the element and of the largest one."""
    shift = random.Random(seed).random()

    def change(x: Any, module: Any) -> Any:
        sizes = abs(x) + (x == 0)
        step = share * 2 ** module.log2(sizes).round()
        least = share_of_largest * abs(x).max() + 0 * step
        step = module.maximum(step, least) + (x == 0)
        return (x != 0) * step * ((x / step + shift).round() - shift)

    return mapped(x, change) if is_real(x) and 0 not in x.shape else x


def on_grid(call: Any, which: int, seed: int, share: float, share_of_largest: float) -> Any:
    """One input, or each if `which` is -1, is rounded to a grid that the seed shifts."""

    def rounded(x: Any, index: int) -> Any:
        return to_grid(x, 64 * seed + index, share, share_of_largest) if which in (index, -1) else x

    return lambda *xs: call(*[rounded(x, index) for index, x in enumerate(xs)])


def with_all_scaled(call: Any, factor: float) -> Any:
    return on_changed(call, lambda x, module, draw: x * factor)


def with_one_nudged(call: Any, which: int, share: float) -> Any:
    """On ordinary values that float32 holds, of which one input's then move by up to this share."""

    def changed(x: Any, index: int) -> Any:
        held = ((uniform_like(x, index) * 48).round() + 8) / 64
        factor = 1 + share * (index == which) * uniform_like(x, 99)
        return mapped(x, lambda *_: held * factor)

    return lambda *xs: call(*[changed(x, i) if is_inexact(x) else x for i, x in enumerate(xs)])


def on_magnitudes(call: Any) -> Any:
    return on_changed(call, lambda x, module, draw: abs(x.real) + abs((x * 1j).real))


def on_whole_numbers(call: Any, seed: int) -> Any:
    return on_changed(call, lambda x, module, draw: module.floor(1 + 13 * draw(seed)))


def on_values_between(call: Any, seed: int, low: float, high: float) -> Any:
    def change(x: Any, module: Any, draw: Any) -> Any:
        real = low + (high - low) * draw(seed)
        return real + 1j * (draw(seed + 100) - 0.5) if "complex" in str(x.dtype) else real

    return on_changed(call, change)


def with_nonfinite_as(call: Any, number: float) -> Any:
    return on_changed(
        call, lambda x, module, draw: module.where(module.isfinite(x), x, 0 * draw(0) + number)
    )


def with_large_as(call: Any, size: float, number: float) -> Any:
    return on_changed(
        call, lambda x, module, draw: module.where(abs(x) > size, 0 * draw(0) + number, x)
    )


def with_zeros_below(call: Any, size: float) -> Any:
    return on_changed(call, lambda x, module, draw: module.where(abs(x) < size, 0 * x, x))


def with_shares(call: Any, which: int, total: float) -> Any:
    """One input has positive rows with this sum."""

    def shares(x: Any) -> Any:
        sizes = uniform_like(x, which) + 0.1
        return mapped(x, lambda *_: total * sizes / sizes.sum(-1)[..., None])

    return lambda *xs: call(*[shares(x) if i == which else x for i, x in enumerate(xs)])


def with_rotated_row(call: Any, which: int, stride: int, length: int, shift: int) -> Any:
    """Each row of one input holds the same small whole numbers, rotated by so many places."""

    def rotated(x: Any) -> Any:
        places = range(len(elements(x)))
        return rebuilt(x, [1 + (i // stride + shift) % length * 37 % 101 for i in places], x.shape)

    return lambda *xs: call(*[rotated(x) if i == which else x for i, x in enumerate(xs)])
