"""Finds which inputs, outputs and inner values of two models stand for each other."""

from __future__ import annotations

import collections
from typing import Any, Callable

import numpy

from .side import Arrays, Place, Port

_SAMPLED = 256
_LEAST_SIZE = 4
# Distances, as shares of the longer of two values.
_SAME, _AKIN = 1e-4, 0.5
_MASKED = 1e30


def ports_of(arrays: Arrays) -> list[Port]:
    return [Port(name, x.dtype.name, x.shape) for name, x in arrays.items()]


def _fits(port: Port, given: Port) -> bool:
    is_same_kind = ("float" in port.dtype) == ("float" in given.dtype)
    sizes = zip(port.shape, given.shape)
    return (
        is_same_kind
        and len(port.shape) == len(given.shape)
        and all(a in (b, None) for a, b in sizes)
    )


def partners(
    wanted: list[Port], given: list[Port], distance: Callable[[int, int], float]
) -> list[int] | None:
    """For each wanted port, a given one that fits: by name, else by order, else the nearest."""
    names = [port.name for port in given]
    by_name = [names.index(port.name) for port in wanted if port.name in names]
    for places in (by_name, list(range(len(given)))):
        if len(places) == len(wanted) and all(_fits(x, given[at]) for x, at in zip(wanted, places)):
            return places
    places = []
    for index, port in enumerate(wanted):
        free = [at for at, each in enumerate(given) if at not in places and _fits(port, each)]
        if not free:
            return None
        places.append(min((distance(index, at), at) for at in free)[1])
    return places


def distances(ones: list[Any], others: list[Any]) -> Any:
    """Between arrays of one size, by a sample of their elements."""

    def samples(arrays: list[Any]) -> Any:
        places = numpy.random.default_rng(0).integers(arrays[0].size, size=_SAMPLED)
        rows = numpy.array([x.flat[places] for x in arrays], float)
        return numpy.where(abs(rows) < _MASKED, rows, 0)

    left, right = samples(ones), samples(others)
    squares = (left**2).sum(1)[:, None], (right**2).sum(1)
    apart = numpy.maximum(squares[0] + squares[1] - 2 * left @ right.T, 0)
    # Rounded, so that of several copies the first is the nearest.
    return numpy.sqrt(apart / numpy.maximum(numpy.maximum(*squares), 1e-300)).round(6)


def _by_size(values: Arrays) -> dict[int, list[str]]:
    keys = collections.defaultdict(list)
    for key, y in values.items():
        if y.dtype.kind == "f" and y.size >= _LEAST_SIZE:
            keys[y.size].append(key)
    return keys


def paired_values(
    want: Arrays, own: dict[str, Place], got: Arrays, theirs: dict[str, Place]
) -> dict[str, str]:
    """For values of the trusted side, in their order, the key of the tested side's.

    Two values are a pair if each is the other's nearest. Names pair those that are far from all.
    """
    pairs, same, taken, others = {}, set(), set(), _by_size(got)
    for size, keys in _by_size(want).items():
        if size not in others:
            continue
        apart = distances([want[key] for key in keys], [got[key] for key in others[size]])
        taken |= {key for key, least in zip(others[size], apart.min(0)) if least < _SAME}
        same |= {key for key, least in zip(keys, apart.min(1)) if least < _SAME}
        by_name = {name: key for key in others[size] for name in theirs[key].names}
        for row, key in enumerate(keys):
            column = apart[row].argmin()
            named = [by_name[name] for name in own[key].names if name in by_name]
            if apart[row, column] < _AKIN and apart[:, column].argmin() == row:
                pairs[key] = others[size][column]
            elif (
                named
                and key not in same
                and named[0] not in taken
                and got[named[0]].shape == want[key].shape
            ):
                pairs[key] = named[0]
    # What leads to a value that both sides share has not gone wrong, whatever it is paired with.
    cleared = set(same)
    for key in reversed(want):
        cleared.update(own[key].reads if key in cleared else ())
    return {key: pairs[key] for key in want if key in pairs and (key in same or key not in cleared)}
