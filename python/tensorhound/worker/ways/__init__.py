"""Ways of running a program: in float64, on copies, compiled, differentiated.

A way takes a function of tensors and returns another. Each step of a mode names one. Scripts get
the source of the ways that they use, so the worker runs that same source: each library has a list
of files, and a later file's function replaces an earlier one of the same name. Keep the
annotations to single words, since they are cut out.
"""

from __future__ import annotations

import ast
import functools
import os
import re
from typing import Any

from .. import references

_ANNOTATION = re.compile(r": \w+(?=[,)]| =)| -> \w+(?=:$)")


def shared_ways(*names: str) -> tuple[str, ...]:
    """The paths of these files in this folder. "common" brings those that serve every library."""
    names = (*names, "values", "references") if "common" in names else names
    paths = [os.path.join(os.path.dirname(__file__), name + ".py") for name in names]
    return (*paths, *(references.library_files().values() if "common" in names else ()))


@functools.lru_cache(maxsize=None)
def ways_in(paths: tuple[str, ...]) -> dict[str, dict[str, Any]]:
    """Each function and each import, by the name that it binds, as Way in src/ir/library.h."""
    found: dict[str, dict[str, Any]] = {}
    for path in paths:
        with open(path, encoding="utf-8") as stream:
            text = stream.read()
        lines = text.split("\n")
        for node in ast.parse(text).body:
            if isinstance(node, ast.Import):
                name = node.names[0].asname or node.names[0].name
                found[name] = {"source": lines[node.lineno - 1], "needs": [], "is_import": True}
            elif isinstance(node, ast.FunctionDef):
                first = node.lineno - len(node.decorator_list) - 1
                source = "\n".join(map(_plain, lines[first : node.end_lineno]))
                found[node.name] = {"source": source, "needs": _globals(node), "is_import": False}
    for way in found.values():
        way["needs"] = [name for name in way["needs"] if name in found]
    return found


def _globals(function: ast.FunctionDef) -> list[str]:
    nodes = list(ast.walk(function))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return list(dict.fromkeys(node.id for node in names if node.id not in own))


def _plain(line: str) -> str:
    return _ANNOTATION.sub("", line) if line.lstrip().startswith("def ") else line
