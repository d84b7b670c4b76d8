"""One adapter for each tensor library, and the choice among them."""

from __future__ import annotations

import contextlib
import functools
import importlib
import sys

from .. import names
from .base import Adapter

__all__ = [
    "Adapter",
    "for_api",
    "is_library",
    "is_operator",
    "load_all",
    "named",
    "native_objects",
    "preferred",
    "seed_all",
]

# By top-level package, in order of preference: nearly every module imports NumPy too.
_LIBRARIES = ("torch", "tensorflow", "jax", "numpy")


@functools.lru_cache(maxsize=None)
def named(library: str) -> Adapter:
    if library.endswith(" models"):
        from .model_adapter import ModelAdapter  # only this needs NumPy

        return ModelAdapter(library.split()[0])
    adapter: Adapter = importlib.import_module(f".{library}_adapter", __name__).create()
    return adapter


def _loaded() -> list[Adapter]:
    return [named(library) for library in _LIBRARIES if library in sys.modules]


def load_all(purpose: str) -> None:
    """Import ahead of the first fork what every child would otherwise import again."""
    for adapter in _loaded():
        adapter.set_up_worker()
        for module in adapter.lazy_imports().get(purpose, ()):
            with contextlib.suppress(Exception):  # each release has some of them
                importlib.import_module(module)


def preferred() -> Adapter:
    """For a script, which has no one API."""
    return next(iter(_loaded()), None) or named("numpy")


def seed_all(seed: int) -> None:
    for adapter in _loaded():
        adapter.seed(seed)


def is_library(api: str) -> bool:
    return names.package_of(api) in _LIBRARIES


def is_operator(value: object) -> bool:
    return any(adapter.is_operator(value) for adapter in _loaded())


def native_objects() -> list[str]:
    return [choice for adapter in _loaded() for choice in adapter.native_objects()]


@functools.lru_cache(maxsize=None)
def for_api(api: str) -> Adapter:
    """Go by the API's package, then by what its module imports, then by what is loaded."""
    home = sys.modules.get(getattr(names.resolve(api), "__module__", None) or "")
    imported = {
        str(getattr(value, "__module__", None) or getattr(value, "__name__", "")).partition(".")[0]
        for value in list(getattr(home, "__dict__", {}).values())
    }
    for packages in ({names.package_of(api)}, imported, sys.modules):
        for library in _LIBRARIES:
            if library in packages:
                return named(library)
    return named("numpy")
