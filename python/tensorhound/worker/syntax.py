"""Reads a script's syntax tree: what it imports and calls, where it checks, how to edit it."""

from __future__ import annotations

import ast
import contextlib
import difflib
import importlib.util
import itertools
import os
import sys
import sysconfig
import tokenize
from typing import Any, Iterator

from . import edits, libs, names

_CHECKING_CALLS = ("assert", "exit", "_exit", "fail")
_SIBLINGS = 8


def imports_of(source: str, path: str) -> dict[str, Any]:
    """Needs no library. The packages are those that may be at fault."""
    try:
        tree = ast.parse(source, path)
        compile(tree, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        return {"syntax_error": f"line {getattr(error, 'lineno', 1)}: {error.args[0]}"}
    modules = sorted({*_aliases(tree).values(), *_imported_modules(tree)})
    folders = [os.path.dirname(path), *_added_folders(tree)]
    sys.path += folders
    roots = {name.partition(".")[0] for name in modules}
    packages = sorted(root for root in roots if not _is_standard(root))
    if len(packages) > 1:  # it is then only there to build inputs
        packages = [package for package in packages if package != libs.FALLBACK]
    return {"modules": modules, "packages": packages, "folders": folders}


def _imported_modules(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def _added_folders(tree: ast.AST) -> Iterator[str]:
    """A relative one may be under any of the roots, as it is in a finding's script."""
    roots = os.environ.get("TENSORHOUND_ROOTS", "").splitlines() or [""]
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and _dotted(node.func).startswith("sys.path.") and node.args:
            parts = [each for each in ast.walk(node.args[-1]) if isinstance(each, ast.Constant)]
            for part in parts[-1:]:
                yield from (os.path.normpath(os.path.join(root, str(part.value))) for root in roots)


def _is_standard(package: str) -> bool:
    spec = importlib.util.find_spec(package)
    origin = str(getattr(spec, "origin", None) or "")
    is_there = origin.startswith(sysconfig.get_paths()["stdlib"]) and "-packages" not in origin
    return is_there or origin in ("built-in", "frozen")


def _aliases(tree: ast.AST) -> dict[str, str]:
    found = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                root = alias.name.partition(".")[0]
                found[alias.asname or root] = alias.name if alias.asname else root
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            for alias in node.names:
                member = "" if alias.name == "*" else "." + alias.name
                found[alias.asname or alias.name] = node.module + member
    return found


def _dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else "?"


def _is_check(node: ast.AST) -> bool:
    if isinstance(node, ast.If):
        return all(map(_is_check, node.body[-1:]))
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return _dotted(node.value.func).rpartition(".")[2].startswith(_CHECKING_CALLS)
    return isinstance(node, (ast.Assert, ast.Raise))


def _api_of(call: ast.Call, aliases: dict[str, str], packages: list[str]) -> str:
    root, dot, rest = _dotted(call.func).partition(".")
    candidates = [aliases[root] + dot + rest] if root in aliases else []
    if root not in aliases and isinstance(call.func, ast.Attribute):
        candidates += [f"{package}.Tensor.{call.func.attr}" for package in packages]
    for name in candidates:
        with contextlib.suppress(Exception):
            if name.partition(".")[0] in packages and names.exists(name):
                return names.with_alias(name)
    return ""


def _siblings(api: str) -> list[str]:
    owner, _, name = api.rpartition(".")
    others = [each for each in dir(names.resolve(owner)) if each != name and each[0] != "_"]
    nearest = difflib.get_close_matches(name, others, 2 * _SIBLINGS, 0)
    return [each for each in nearest if names.exists(f"{owner}.{each}")][:_SIBLINGS]


def outline(source: str, packages: list[str], switches: list[str]) -> dict[str, Any]:
    """Edits are [mutator, start, end, text], in bytes. None weakens a check."""
    tree = ast.parse(source)
    aliases = _aliases(tree)
    checks = [node for node in ast.walk(tree) if isinstance(node, ast.stmt) and _is_check(node)]
    checks = [node for node in checks if "__main__" not in ast.dump(getattr(node, "test", node))]
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    apis = {node: _api_of(node, aliases, packages) for node in calls}
    protected = {node for check in checks for node in ast.walk(check)}
    # The call at fault is often written inside the check.
    for call in [node for node in calls if node in protected and apis[node]]:
        for argument in [*call.args, *(keyword.value for keyword in call.keywords)]:
            if "assert" not in apis[call]:
                protected -= set(ast.walk(argument))
    editor = edits.Editor(source)
    for node in ast.walk(tree):
        if node not in protected:
            api = apis.get(node, "") if isinstance(node, ast.Call) else ""
            editor.visit(node, _siblings(api) if api else [])
    editor.add_switches(tree, switches)
    # What such a check runs of a user's package is under test, and not part of the checking.
    own = {call for call, api in apis.items() if api and not libs.is_library(api)}
    checks = [check for check in checks if own.isdisjoint(ast.walk(check))]
    return {
        "apis": list(dict.fromkeys(filter(None, apis.values()))),
        "checks": [[node.lineno, node.end_lineno] for node in checks],
        "edits": list(itertools.islice(editor.edits, 20000)),
    }


def functions_in(path: str) -> list[Any]:
    """[qualified name, first line, last line], each before those inside it."""

    def below(node: ast.AST, prefix: str) -> Iterator[Any]:
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
                yield from below(child, prefix)
                continue
            # The line of `def` is run by what surrounds it.
            yield [prefix + child.name, child.body[0].lineno, child.end_lineno]
            yield from below(child, f"{prefix}{child.name}.")

    try:
        with tokenize.open(path) as stream:
            return list(below(ast.parse(stream.read()), ""))
    except (OSError, SyntaxError, ValueError):
        return []
