"""A file of ways and a JSON file for each converter. docs/extending.md describes them."""

from __future__ import annotations

import functools
import glob
import json
import os
from typing import Any

_FOLDER = os.path.dirname(os.path.abspath(__file__))


@functools.lru_cache(maxsize=None)
def described() -> dict[str, dict[str, Any]]:
    """By the path of its ways."""
    found = {}
    for path in sorted(glob.glob(os.path.join(glob.escape(_FOLDER), "*.json"))):
        with open(path, encoding="utf-8") as file:
            found[os.path.splitext(path)[0] + ".py"] = json.load(file)
    return found


def ways_for(library: str) -> list[str]:
    paths = [path for path, converter in described().items() if library in converter["from"]]
    return [os.path.join(_FOLDER, "messages.py"), *paths]
