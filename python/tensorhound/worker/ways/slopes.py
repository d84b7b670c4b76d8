"""The slope of a loss along one line, for a library that has the two gradients that JAX shows."""

from typing import Any

from ..libs.jax.ways import forward_gradient, gradient
from .arrays import is_real, mapped, rebuilt, tracked, uniform_like


def along_a_line(loss: Any, inputs: Any) -> Any:
    """The loss as a function of one number, which moves all real inputs, and that number at 0."""

    def direction(x: Any, index: int) -> Any:
        return mapped(x, lambda *_: uniform_like(x, index) - 0.4)

    def moved(t: Any) -> Any:
        return loss(*[x + t * direction(x, i) if is_real(x) else x for i, x in enumerate(inputs)])

    return moved, rebuilt(next(filter(is_real, inputs)), [0.0], [])


def reverse_slope(loss: Any) -> Any:
    return lambda *inputs: slope_at_zero(gradient, loss, inputs)


def forward_slope(loss: Any) -> Any:
    return lambda *inputs: slope_at_zero(forward_gradient, loss, inputs)


def slope_at_zero(derivative: Any, loss: Any, inputs: Any) -> Any:
    line, zero = along_a_line(loss, inputs)
    return derivative(line)(zero)


def slope_by_difference(loss: Any, step: float) -> Any:
    def run(*inputs: Any) -> Any:
        line, zero = along_a_line(loss, inputs)
        ends = [float(line(*tracked([t]))) for t in (zero + step, zero)]
        return rebuilt(zero, [(ends[0] - ends[1]) / step], [])

    return run
