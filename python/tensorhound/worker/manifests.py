"""What is known of each library before it is imported, and what other packages add."""

from __future__ import annotations

import functools
import glob
import importlib.metadata
import json
import os
from typing import Any

FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "libs")


@functools.lru_cache(maxsize=None)
def built_in() -> dict[str, dict[str, Any]]:
    """By the name of its folder, each library.json, in order of rank."""
    found = {}
    for path in glob.glob(os.path.join(glob.escape(FOLDER), "*", "library.json")):
        with open(path, encoding="utf-8") as file:
            found[os.path.basename(os.path.dirname(path))] = json.load(file)
    return dict(sorted(found.items(), key=lambda each: each[1]["rank"]))


@functools.lru_cache(maxsize=None)
def _entry_points() -> list[Any]:
    return [each for package in importlib.metadata.distributions() for each in package.entry_points]


def added(kind: str) -> dict[str, Any]:
    """By name, the entry points of "libraries", "devices" or "converters". None is loaded yet."""
    return {each.name: each for each in _entry_points() if each.group == "tensorhound." + kind}
