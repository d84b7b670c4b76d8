"""Finds functions of other packages that have an API's name, and so may compute the same."""

from __future__ import annotations

import functools
import importlib.util
import os
import sys

from . import manifests, names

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


@functools.lru_cache(maxsize=None)
def library_files() -> dict[str, str]:
    """For each installed library that can serve as a reference, the file of its way `by_NAME`."""
    return {
        name: path
        for name in manifests.built_in()
        if os.path.exists(path := os.path.join(manifests.FOLDER, name, "as_reference.py"))
        and importlib.util.find_spec(name)
    }


def other_libraries(api: str, library: str) -> list[str]:
    """Whether one has a function of the API's name shows only once it is imported."""
    others = [name for name in library_files() if name != names.package_of(api)]
    if not may_outvote(api, library):
        return others
    # Each vote waits for all of them, and two are enough.
    return sorted(others, key=lambda name: "is_slow_to_import" in manifests.built_in()[name])[:2]


def installed() -> list[str]:
    packages = dict.fromkeys(map(names.package_of, MODULES))
    return [*filter(importlib.util.find_spec, packages), *library_files()]


def may_outvote(api: str, library: str) -> bool:
    """Code that merely uses a library may mean anything by a name, and so may a reference."""
    return names.package_of(api) == library and library not in installed()
