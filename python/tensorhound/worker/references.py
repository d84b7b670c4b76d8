"""Finds functions of other packages that have an API's name, and so may compute the same."""

from __future__ import annotations

import sys

# They are imported ahead of the first fork, where they are installed.
MODULES = ("numpy", "numpy.linalg", "numpy.fft", "scipy.special", "scipy.linalg", "mpmath")


def named_like(api: str) -> list[str]:
    name = api.rpartition(".")[2].lower()
    package = api.partition(".")[0]
    return [
        f"{module}.{name}"
        for module in MODULES
        if module.partition(".")[0] != package
        and not name.startswith("_")
        and callable(getattr(sys.modules.get(module), "__dict__", {}).get(name))
    ]
