"""Ways of making one call: in float64, on copies, compiled, differentiated.

A way takes a function of tensors and returns another. The engine chooses which to compare. Scripts
get the source of the ways that they use, so the worker runs that same source: each library has a
list of files here, and a later file's function replaces an earlier one of the same name. Keep the
annotations to single words, since they are cut out.
"""

from __future__ import annotations

import ast
import functools
import os
import re

_ANNOTATION = re.compile(r": \w+(?=[,)]| =)| -> \w+(?=:$)")


@functools.lru_cache(maxsize=None)
def sources(files: tuple[str, ...]) -> dict[str, str]:
    """By the name that it binds, each function and each import of these files."""
    found = {}
    for file in files:
        with open(os.path.join(os.path.dirname(__file__), file + ".py")) as stream:
            text = stream.read()
        lines = text.split("\n")
        for node in ast.parse(text).body:
            if isinstance(node, ast.Import):
                found[node.names[0].asname or node.names[0].name] = lines[node.lineno - 1]
            elif isinstance(node, ast.FunctionDef):
                first = node.lineno - len(node.decorator_list) - 1
                found[node.name] = "\n".join(map(_plain, lines[first : node.end_lineno]))
    return found


def _plain(line: str) -> str:
    return _ANNOTATION.sub("", line) if line.lstrip().startswith("def ") else line
