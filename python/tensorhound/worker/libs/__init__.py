"""One folder for each library, and the choice among their adapters."""

from __future__ import annotations

import contextlib
import functools
import importlib
import sys

from .. import manifests, names, references, ways
from .base import Adapter

__all__ = [
    "FALLBACK",
    "Adapter",
    "for_api",
    "is_library",
    "is_operator",
    "load_all",
    "named",
    "native_objects",
    "preferred",
    "seed_all",
    "survive_a_fork",
]

COMPILING_PURPOSES = ("programs", "compiling")
# It serves modules that use no other library, and nearly all of those import it too.
FALLBACK = "numpy"


@functools.lru_cache(maxsize=None)
def _packages() -> list[str]:
    """Those whose calls can be made, in order of preference."""
    own = [name for name, manifest in manifests.built_in().items() if manifest.get("has_calls")]
    return [*manifests.added("libraries"), *own]


@functools.lru_cache(maxsize=None)
def named(name: str) -> Adapter:
    adapter: Adapter
    if name.endswith(" models"):
        from .models import ModelAdapter  # only this needs NumPy

        adapter = ModelAdapter(name.split()[0])
    elif name in manifests.added("libraries"):
        adapter = manifests.added("libraries")[name].load()(
            importlib.import_module(".kit", __name__)
        )
    else:
        adapter = importlib.import_module(f".{name}.adapter", __name__).create()
    adapter.name = name
    return adapter


def _loaded() -> list[Adapter]:
    return [named(package) for package in _packages() if package in sys.modules]


def load_all(purpose: str) -> None:
    """Import ahead of the first fork what every child would otherwise import again."""
    for adapter in _loaded():
        adapter.set_up_worker()
        ways.code_of(adapter.way_files)
        if purpose in COMPILING_PURPOSES:
            adapter.set_up_compiler()
        if purpose == "localizing":
            adapter.set_up_scripts()
        for module in adapter.lazy_imports().get(purpose, ()):
            with contextlib.suppress(Exception):  # each release has some of them
                importlib.import_module(module)
    for module in references.MODULES if purpose == "comparing" else ():
        with contextlib.suppress(Exception):  # each is optional
            importlib.import_module(module)


def preferred() -> Adapter:
    """For a script, which has no one API."""
    return next(iter(_loaded()), None) or named(FALLBACK)


def seed_all(seed: int) -> None:
    for adapter in _loaded():
        adapter.seed(seed)


def survive_a_fork() -> bool:
    return all(adapter.survives_a_fork() for adapter in _loaded())


def is_library(api: str) -> bool:
    return names.package_of(api) in _packages()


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
        for library in _packages():
            if library in packages:
                return named(library)
    return named(FALLBACK)
