"""What the importers of users' models share. The engine decides which operator each node is.

A node has an "op", its "inputs" (earlier nodes, by position), a "shape" if it is one float32
tensor, and a "source" that spells it with {0}, {1}... for the inputs. Its "layer" and its
"attributes" describe it in the common words of src/gen/models/importer.cc. A leaf has a "leaf" (its
kind) and a "range" in place of those. A branch or a loop "has_body". For cutting a part out, any
tensor may have a "range", a "dtype" and "has_gradient", and a node says whether it "writes" to its
inputs.
"""

from __future__ import annotations

from typing import Any

import numpy as np

_MOST_RUNS = 8192


def range_of(array: Any) -> list[float]:
    """From which values can be drawn afresh, with about the same mean and spread."""
    sample = np.asarray(array.flat[:: array.size // 2**20 | 1], float)
    sample = sample[abs(sample) < 1e30]  # the rest are a mask's
    if not sample.size:
        return [0, 0]
    reach = 3**0.5 * sample.std() if array.dtype.kind == "f" else np.inf
    return [max(sample.min(), sample.mean() - reach), min(sample.max(), sample.mean() + reach)]


def is_tame(array: Any) -> bool:
    """A relation cannot hold on a NaN or an infinity, or on what a mask has in its place."""
    return not array.size or bool(array.min() > -1e30 and array.max() < 1e30)


def runs_of(array: Any) -> tuple[str, list[int]] | None:
    """The value of each run of equal elements, as a literal, and its length; if there are few."""
    flat = array.reshape(-1)
    differs = (flat[1:] != flat[:-1]) & ((flat[1:] == flat[1:]) | (flat[:-1] == flat[:-1]))
    starts = np.flatnonzero(np.append(True, differs))
    if not flat.size or len(starts) > _MOST_RUNS:
        return None
    return literal(flat[starts].tolist()), np.diff(starts, append=flat.size).tolist()


def literal(value: Any) -> str:
    """A literal, in a spelling."""
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, float):
        return repr(float(value)).replace("inf", "1e999").replace("nan", "float('nan')")
    return repr(value).replace("{", "{{").replace("}", "}}")


def is_plain(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return all(map(is_plain, value))
    return isinstance(value, (int, str)) or (isinstance(value, float) and abs(value) < 1e300)


class Listing:
    """The nodes of a model, with what is needed to check their import."""

    def __init__(self) -> None:
        self.nodes: list[dict[str, Any]] = []
        self.arrays: dict[int, Any] = {}  # the real value of each leaf
        self.results: dict[int, Any] = {}  # of the original, by the node of each output
        self.was_narrow = False  # the original computes in 16 bits, and the import in 32
        self.can_run = True  # if not, the original raises, and its results are stand-ins

    def add(self, node: dict[str, Any]) -> int:
        if "source" in node:
            # Fingerprints hold this, so it must not change.
            node.setdefault("label", node["source"].partition(",")[0].partition("({")[0])
        self.nodes.append(node)
        return len(self.nodes) - 1

    def add_leaf(self, kind: str, array: Any) -> int:
        """It is drawn in float32. A cast must follow unless that is its dtype."""
        self.arrays[len(self.nodes)] = array
        low, high = range_of(array)
        is_real = array.dtype == np.float32
        high += 0.99 * (array.dtype.kind in "iu" and low >= 0)  # the cast cuts fractions off
        kind = kind if is_real or kind == "Input" else "Buffer"
        is_bound = not is_real or not array.size
        return self.add(
            {"leaf": kind, "shape": array.shape, "range": [low, high], "is_bound": is_bound}
        )

    def add_output(self, place: int, result: Any, is_sized: bool, tamed: str, summed: str) -> None:
        """A loss needs a finite float32 tensor of a known shape, which the two spellings give."""
        result = np.asarray(result, "float32")
        if not self.nodes[place].get("shape") and result.size:
            result = np.where(abs(result) < 1e30, result, np.float32(0))
            if not is_sized or not result.ndim:
                result, tamed = result.sum().reshape(1), summed.format(tamed)
            node = {"op": "cast", "inputs": [place], "source": tamed, "shape": result.shape}
            place = self.add(node)
        self.results[place] = result
