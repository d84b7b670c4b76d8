"""What the importers of users' models share. The engine decides which operator each node is.

A node has an "op", its "inputs" (earlier nodes, by position), a "shape" if it is one float32
tensor, and a "source" that spells it with {0}, {1}... for the inputs. Its "layer" and its
"attributes" describe it in the common words of src/gen/models/importer.cc. A leaf has a "leaf" (its
kind) and a "range" in place of those.
"""

from __future__ import annotations

from typing import Any

import numpy as np


def leaf(kind: str, array: Any) -> dict[str, Any]:
    """Its values will be drawn afresh, with about the same mean and spread."""
    array = np.asarray(array, float)
    reach = 3**0.5 * array.std()
    low, high = max(array.min(), array.mean() - reach), min(array.max(), array.mean() + reach)
    return {"leaf": kind, "shape": array.shape, "range": [low, high]}


def literal(value: Any) -> str:
    """A literal, in a spelling."""
    text = repr(value).replace("{", "{{").replace("}", "}}")
    return text if isinstance(value, (str, bytes)) else text.replace("inf", "1e999")


def is_plain(value: Any) -> bool:
    if isinstance(value, (list, tuple)):
        return all(map(is_plain, value))
    return isinstance(value, (int, str)) or (isinstance(value, float) and abs(value) < 1e300)


def listing(nodes: list[dict[str, Any]], outputs: list[int]) -> dict[str, Any]:
    for node in nodes:
        if "source" in node:
            # Fingerprints hold this, so it must not change.
            node["label"] = node["source"].partition(",")[0].partition("({")[0]
    return {"nodes": nodes, "outputs": outputs}
