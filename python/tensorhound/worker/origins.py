"""Where the code behind a name was loaded from, and a digest that changes when that code does."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import hashlib
import importlib.metadata
import importlib.util
import inspect
import itertools
import json
import os
import re
import sys
import sysconfig
from pathlib import Path
from typing import Any, Iterator
from urllib.parse import unquote, urlparse

from . import libs, names

_SOURCE_SUFFIXES = (".py", ".so", ".c", ".cc", ".cpp", ".cu", ".cuh", ".h", ".hpp")
_IMPORT = re.compile(rb"^[ \t]*(?:from[ \t]+([^\s.]+)|import[ \t]+([^\n#;]+))", re.MULTILINE)
# Each turn of an API asks again. A larger file is a binary, which starts with the id of its build.
_LARGEST_READ = 16 << 20


def packages_behind(api: str, imports: list[str]) -> list[str]:
    """An operator that was added to a library is the code of the modules that were imported."""
    package = names.package_of(api)
    if libs.is_library(api) and imports and libs.named(package).may_be_added(api):
        return [names.package_of(module) for module in imports]
    return [package]


def describe(api: str, imports: list[str]) -> dict[str, Any]:
    names.resolve(names.package_of(api))
    packages = packages_behind(api, imports)
    return {
        "package": packages[0],
        "version": version_of(packages[0]),
        "location": os.pathsep.join(str(root) for each in packages for root in _roots(each)),
        "is_own_code": any(map(_is_own, packages)),
        "digest": "".join(map(_digest, packages)),
        "distribution": next(
            (each.metadata["Name"] for each in map(_distribution, _roots(packages[0])) if each), ""
        ),
    }


def file_of(api: str) -> str:
    """Empty where no Python file defines it."""
    with contextlib.suppress(TypeError, AttributeError):
        return os.path.realpath(inspect.getfile(inspect.unwrap(names.resolve(api))))
    return ""


def sources_of(package: str) -> dict[str, Any]:
    """Its files, the first of which Python loads, and those of its neighbours that it imports."""
    roots = _roots(package)[:1]
    home = roots[0].parent
    files: list[Path] = []
    for root in roots:  # it grows
        own = [root] if root.is_file() else sorted(_all_files(root), key=_depth_and_name)
        files += own
        for path in own if not _belongs_to_interpreter(root) else ():
            for other in _imported_packages(_read(path) if path.suffix == ".py" else b""):
                beside = (each for each in (home / other, home / f"{other}.py") if each.exists())
                roots += [each for each in beside if each not in roots]
    return {"folder": str(home), "files": [str(each.relative_to(home)) for each in files]}


def _all_files(root: Path) -> Iterator[Path]:
    return (each for each in root.rglob("*") if each.is_file() and "__pycache__" not in each.parts)


def _depth_and_name(path: Path) -> tuple[int, bool, Path]:
    return len(path.parts), path.name != "__init__.py", path


def version_of(package: str) -> str:
    stated = getattr(sys.modules.get(package), "__version__", None)
    installed = () if stated else filter(None, map(_distribution, _roots(package)))
    return str(stated or next((each.version for each in installed), ""))


def _roots(package: str) -> list[Path]:
    """Its file or its folders. Nothing is imported to find them."""
    with contextlib.suppress(ImportError, ValueError):
        spec = importlib.util.find_spec(package)
        if spec:
            places = spec.submodule_search_locations or [spec.origin or ""]
            return [Path(place).resolve() for place in places if os.path.exists(place)]
    return []


@functools.lru_cache(maxsize=None)
def _distribution(root: Path) -> importlib.metadata.Distribution | None:
    """The one that installed it. An editable install lists no file of the checkout."""
    beside = functools.partial(importlib.metadata.distributions, path=[str(root.parent)])
    for each in itertools.chain(beside(name=root.stem), beside()):  # most bear their package's name
        record = "\n" + (each.read_text("RECORD") or "")
        if f"\n{root.name}{'/' if root.is_dir() else ','}" in record:
            return each
    return None


def _belongs_to_interpreter(root: Path) -> bool:
    standard = Path(sysconfig.get_path("stdlib")).resolve()
    return root.parent.name in ("site-packages", "dist-packages") or standard in root.parents


def _is_own(package: str) -> bool:
    return not libs.is_library(package) and any(map(_is_own_root, _roots(package)))


def _is_own_root(root: Path) -> bool:
    distribution = _distribution(root)
    if distribution is None:
        return not _belongs_to_interpreter(root)
    # `pip install .` notes the folder. Conda's packages name one that only their builder had.
    source = json.loads(distribution.read_text("direct_url.json") or "{}")
    return "dir_info" in source and os.path.isdir(unquote(urlparse(source["url"]).path))


def _digest(package: str) -> str:
    """Of a library, its version tells enough. Other code is often changed under one version."""
    if libs.is_library(package):
        return version_of(package)
    digest = hashlib.sha256()
    for content in _contents(package, {package}):
        digest.update(content)
    return digest.hexdigest()


def _contents(package: str, seen: set[str]) -> Iterator[bytes]:
    """Of its files, and then of the user's other modules that those import."""
    imported: set[str] = set()
    for root in _roots(package):
        distribution = _distribution(root)
        if distribution and not _is_own_root(root):
            # These hold each file's hash. The other lines depend on how it was installed.
            lines = (distribution.read_text("RECORD") or "").splitlines()
            own = (line for line in lines if line.startswith(root.name) and ",sha256=" in line)
            yield from sorted(line.encode() for line in own if ".dist-info/" not in line)
            continue
        for path in _files(root):
            content = _read(path)
            yield content
            if path.suffix == ".py":
                imported.update(_imported_packages(content))
    for value in list(getattr(sys.modules.get(package), "__dict__", {}).values()):
        if issubclass(type(value), ctypes.CDLL) and value._name:
            yield _read(Path(value._name))
    for other in sorted(imported):
        is_local = not libs.is_library(other) and not all(
            map(_belongs_to_interpreter, _roots(other))
        )
        if other not in seen and is_local:
            seen.add(other)
            yield from _contents(other, seen)


def _files(root: Path) -> Iterator[Path]:
    if root.is_file():
        yield root
    for folder, below, files in os.walk(root):
        below[:] = sorted(filter(str.isidentifier, below))
        yield from (Path(folder, name) for name in sorted(files) if name.endswith(_SOURCE_SUFFIXES))


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            start = file.read(_LARGEST_READ)
            return start + b"%d" % file.seek(0, os.SEEK_END) if file.read(1) else start
    except OSError:  # such as a link that leads nowhere
        return b""


def _imported_packages(source: bytes) -> Iterator[str]:
    for after_from, after_import in _IMPORT.findall(source):
        for part in (after_from or after_import).decode(errors="replace").split(","):
            name = part.strip().partition(" ")[0].partition(".")[0]
            if name.isidentifier():
                yield name
