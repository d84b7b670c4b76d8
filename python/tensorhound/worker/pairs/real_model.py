"""A trusted model and a tested one, as the one RealModel of real_models.py."""

from __future__ import annotations

import functools
import os
from typing import Any

import numpy

from .. import names
from ..given_inputs import given_in
from ..real_models import Trial, Values
from . import matching
from .side import Port, Side, side_in


def _opened(file: dict[str, str]) -> Side:
    try:
        return side_in(file["path"], file["factory"])
    except Exception as error:
        raise ValueError(f"{file['name']} does not load: {names.explain(error)}") from None


def _listed(ports: list[Port]) -> str:
    return ", ".join(map(str, ports)) or "none"


class RealModel:
    """The key of an output is "output N", and that of an inner value is the trusted side's."""

    def __init__(self, subject: dict[str, Any]) -> None:
        self._subject, self._files = subject, [subject, subject["tested"]]
        self._sides = self._trusted, self._tested = [*map(_opened, self._files)]
        # A factory's inputs are the user's own, and a file's are drawn.
        self._source = next(
            (at for at in (0, 1) if self._files[at]["path"].endswith((".py", ".pt2"))), 0
        )
        ports = self._sides[self._source].inputs
        if subject["inputs"]:
            given = given_in(subject["inputs"], [port.name for port in ports])
            arrays = [given[port.name] for port in ports] if isinstance(given, dict) else [given]
            listed = (
                [f"given[{port.name!r}]" for port in ports]
                if isinstance(given, dict)
                else ["given"]
            )
            self._lines = [
                f"given = numpy.load({self._path_of(subject['inputs'])})",
                f"arrays = [{', '.join(listed)}]",
            ]
        else:
            arrays, self._lines = self._sides[self._source].example()
        offered = matching.ports_of({port.name: x for port, x in zip(ports, arrays)})
        self._orders = [self._order_of(side, offered) for side in self._sides]
        self._arrays = [[arrays[at] for at in order] for order in self._orders]
        self._want = self._outputs_of(0)
        self._got = self._outputs_of(1)
        self._outputs = self._paired_outputs()
        self._inner = functools.lru_cache(maxsize=1)(self._paired_inner_values)

    def _order_of(self, side: Side, offered: list[Port]) -> list[int]:
        order = matching.partners(side.inputs, offered, lambda index, at: abs(index - at))
        if order is None:
            given = offered if self._subject["inputs"] else []
            lists = [each.inputs for each in self._sides]
            lists[self._source] = lists[self._source] if given else offered
            raise self._mismatch("inputs", lists, given)
        return order

    def _mismatch(self, what: str, lists: list[list[Port]], given: list[Port]) -> Exception:
        sides = [f"{file['name']} has {_listed(ports)}" for file, ports in zip(self._files, lists)]
        sides += [f"--inputs has {_listed(given)}"] * bool(given)
        return ValueError(f"their {what} cannot be matched. {'. '.join(sides)}")

    def _outputs_of(self, side: int) -> dict[str, Any]:
        try:
            return self._sides[side].outputs(self._arrays[side])
        except Exception as error:
            name = self._files[side]["name"]
            raise ValueError(
                f"{name} does not run on these inputs: {names.explain(error)}"
            ) from None

    def _paired_outputs(self) -> dict[int, int]:
        """By the number of a trusted one. Either side may have more, as a cache of keys."""
        ports = [matching.ports_of(self._want), matching.ports_of(self._got)]
        turn = -1 if len(self._got) < len(self._want) else 1
        fewer, more = [[*self._want.values()], [*self._got.values()]][::turn]

        def distance(index: int, at: int) -> float:
            return (
                float(matching.distances([fewer[index]], [more[at]])[0, 0]) if more[at].size else 0
            )

        order = matching.partners(ports[::turn][0], ports[::turn][1], distance)
        if not order:
            raise self._mismatch("outputs", ports, [])
        return dict(sorted((pair[::turn][0], pair[::turn][1]) for pair in enumerate(order)))

    def _paired_inner_values(self) -> Values:
        want = self._trusted.values(self._arrays[0], {})
        got = self._tested.values(self._arrays[1], {})
        pairs = matching.paired_values(want, self._trusted.places, got, self._tested.places)
        return {
            key: got[other].reshape(want[key].shape).astype(want[key].dtype)
            for key, other in pairs.items()
        }

    def facts(self) -> dict[str, Any]:
        lacking = [name for at, name in enumerate(self._want) if at not in self._outputs]
        return {
            "library": " and ".join(dict.fromkeys(side.library for side in self._sides)),
            "sizes": [list(self._arrays[0][0].shape) if self._arrays[0] else []],
            "has_inputs": bool(self._arrays[0]),
            "is_lossy": self._tested.is_narrow or self._trusted.is_narrow,
            "unmatched_outputs": lacking,
        }

    def tested(self, trial: Trial) -> Values:
        if trial["first_watched"] >= 0:
            return self._inner()
        got, want = [*self._got.values()], [*self._want.values()]
        # A runtime may choose the width of a type.
        return {
            f"output {at}": got[other].astype(numpy.promote_types(want[at].dtype, got[other].dtype))
            for at, other in self._outputs.items()
        }

    def trusted(self, trial: Trial, tested: Values, seed: int, epsilon: float) -> Values:
        if trial["first_watched"] >= 0:
            values = self._trusted.values(self._arrays[0], tested, seed, epsilon)
            return {key: values[key] for key in tested if key in values}
        want = self._trusted.outputs(self._arrays[0], seed, epsilon) if epsilon else self._want
        keyed = {f"output {at}": y for at, y in enumerate(want.values())}
        return {key: keyed[key].astype(y.dtype) for key, y in tested.items()}

    def about(self, trial: Trial, key: Any) -> dict[str, Any]:
        if trial["first_watched"] < 0:
            return {"is_output": True, "name": [*self._want][int(key.split()[1])]}
        place = self._trusted.places[key]
        return {"is_tap": True, "name": key, "where": place.where, "layer": place.layer}

    def array(self, value: Any) -> tuple[str, Any]:
        return value.dtype.name, value

    def listing(self, trial: Trial, key: Any) -> dict[str, Any]:
        raise NotImplementedError("the two models have no calls in common to cut out")

    def _path_of(self, path: str) -> str:
        relative = os.path.relpath(path, os.path.dirname(self._subject["path"]))
        return f"os.path.join(folder, {relative!r})"

    def script(self, trial: Trial, key: Any) -> dict[str, Any]:
        at = int(key.split()[1]) if key else next(iter(self._outputs))
        name = os.path.basename(self._subject["path"])
        paths = [self._path_of(file["path"]) for file in self._files]
        lines = [f"folder = next(x for x in sys.path if os.path.exists(os.path.join(x, {name!r})))"]
        lines += [
            f"sys.path.append(os.path.dirname({paths[1]}))",
            f"path = {paths[self._source]}",
            *self._lines,
            "inputs = arrays",
        ]
        for side, (variable, output) in enumerate([("want", at), ("got", self._outputs[at])]):
            lines += [
                "",
                f"path, arrays = {paths[side]}, [inputs[at] for at in {self._orders[side]}]",
            ]
            lines += [*self._sides[side].script(), f"{variable} = results[{output}]"]
        return {"imports": ["numpy", "os"], "lines": lines}
