"""Lists what Python files define, and which names each definition mentions. Nothing is run."""

from __future__ import annotations

import ast
import hashlib
import os
from typing import Any, Iterator

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_OWN_DECORATORS = ("classmethod", "staticmethod", "property")
_BLOCKS = (ast.If, ast.Try, ast.With)


class _WithoutProse(ast.NodeTransformer):
    """Annotations stay only where a decorator or a base class may act on them."""

    def visit_Expr(self, node: ast.Expr) -> Any:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        # A class that inherits its constructor may get its fields from them.
        has_own_init = any(getattr(each, "name", "") == "__init__" for each in node.body)
        has_fields = node.decorator_list or (node.bases and not has_own_init)
        for each in () if has_fields else node.body:
            if isinstance(each, ast.AnnAssign):
                each.annotation = ast.Constant(None)
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        if all(getattr(each, "id", "") in _OWN_DECORATORS for each in node.decorator_list):
            node.returns = None
            for each in ast.walk(node.args):
                if isinstance(each, ast.arg):
                    each.annotation = None
        return self.generic_visit(node)


def _mentions(node: ast.AST, foreign: set[str]) -> list[str]:
    """Its global names with their attributes, but for those that come from other packages."""
    parts = list(ast.walk(node))
    local = set(foreign)
    if isinstance(node, _FUNCTIONS):
        local |= {x.arg for x in parts if isinstance(x, ast.arg)}
        local |= {x.id for x in parts if isinstance(x, ast.Name) and type(x.ctx) is ast.Store}
    found = {x.name for x in parts if isinstance(x, ast.alias)}
    for part in parts:
        root = part
        while isinstance(root, ast.Attribute):
            root = root.value
        if isinstance(root, ast.Name) and root.id not in local:
            found.add(getattr(part, "attr", root.id))
    return sorted(found)


def _units(statements: list[Any], owner: str, context: str) -> Iterator[tuple[str, Any, str]]:
    """Each with the name that it belongs to, and with the classes and conditions around it."""
    for node in statements:
        if isinstance(node, ast.ClassDef):
            body, node.body = node.body, []
            yield owner or node.name, node, context
            yield from _units(body, owner or node.name, f"{context} {node.name}")
        elif isinstance(node, _BLOCKS):
            condition = ast.dump(node.test) if isinstance(node, ast.If) else ""
            for field in ("body", "orelse", "finalbody"):
                yield from _units(getattr(node, field, []), owner, context + field + condition)
            for handler in getattr(node, "handlers", []):
                yield from _units(handler.body, owner, context + "except")
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                source = f"{context} {getattr(node, 'module', '')}"
                yield owner or alias.asname or alias.name.partition(".")[0], alias, source
        elif owner or isinstance(node, _FUNCTIONS):
            yield owner or node.name, node, context
        else:
            parts = (x for x in ast.walk(node) if isinstance(x, ast.Name))
            bound = {x.id for x in parts if type(x.ctx) is ast.Store}
            yield from ((name, node, context) for name in sorted(bound) or [""])


def _foreign_names(tree: ast.Module, folder: str) -> set[str]:
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, (ast.Import, ast.ImportFrom)) and not getattr(node, "level", 0):
            for alias in node.names:
                root = os.path.join(folder, getattr(node, "module", alias.name).partition(".")[0])
                if not os.path.isdir(root) and not os.path.exists(root + ".py"):
                    names.add(alias.asname or alias.name.partition(".")[0])
    return names


def definitions_in(folder: str, files: list[str]) -> Iterator[Any]:
    """Each as SourceUnit in src/campaign/calls/change.h."""
    for file in files:
        with open(os.path.join(folder, file), "rb") as stream:
            source = stream.read()
        try:
            tree = _WithoutProse().visit(ast.parse(source))
        except (SyntaxError, ValueError):  # whatever imports it then says so
            yield [file, "", hashlib.sha256(source).hexdigest()[:16], [], "", 0, 0]
            continue
        foreign = _foreign_names(tree, folder)
        for name, node, context in _units(tree.body, "", ""):
            digest = hashlib.sha256((context + ast.dump(node)).encode()).hexdigest()[:16]
            function, lines = "", [0, 0]
            if isinstance(node, _FUNCTIONS) and node.body:
                function = name if name == node.name else f"{name}.{node.name}"
                lines = [node.body[0].lineno, node.end_lineno or 0]
            yield [file, name, digest, _mentions(node, foreign), function, *lines]
