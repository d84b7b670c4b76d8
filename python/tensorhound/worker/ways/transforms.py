"""Batches and losses, for a library that transforms functions as JAX does."""

from typing import Any

from ..libs.jax.ways import batch_with, batched, gradient
from .arrays import weights_for
from .common import leaves, with_others_fixed


def vectorized(call: Any) -> Any:
    """The call as the second member of a batch of two."""

    def run(*inputs: Any) -> Any:
        results = batched(call, 0)(*[batch_with(x, 0) for x in inputs])
        return [y[1] for y in leaves(results)]

    return run


def vectorized_over(call: Any, which: int) -> Any:
    """Only this input has a batch, along its last axis."""

    def run(*inputs: Any) -> Any:
        of_one = with_others_fixed(call, inputs, which)
        return [y[1] for y in leaves(batched(of_one, -1)(batch_with(inputs[which], -1)))]

    return run


def loss(call: Any, variety: int) -> Any:
    """A weighted sum of the first result."""

    def run(*inputs: Any) -> Any:
        y = leaves(call(*inputs))[0]
        assert "float" in str(getattr(y, "dtype", "")), "the result has no gradient"
        return total_of(y * weights_for(y, variety))

    return run


def total_of(y: Any) -> Any:
    return y.sum()


def functional_gradient(loss: Any) -> Any:
    return gradient(loss)
