"""Lists the small edits that a script allows. The engine chooses among them."""

from __future__ import annotations

import ast
import itertools
from typing import Any

_DTYPES = ("float32", "float64", "int32", "int64")
_OTHER_DTYPES = ("float", "double", "half", "long", "float16", "bfloat16", "int8", "uint8", "bool")


class Editor:
    def __init__(self, source: str) -> None:
        self._source = source.encode()
        self._starts = [0, *itertools.accumulate(map(len, self._source.splitlines(keepends=True)))]
        self.edits: list[Any] = []

    def _span(self, node: Any) -> tuple[int, int]:
        start = self._starts[node.lineno - 1] + node.col_offset
        return start, self._starts[node.end_lineno - 1] + node.end_col_offset

    def _text(self, node: ast.AST) -> str:
        start, end = self._span(node)
        return self._source[start:end].decode(errors="replace")

    def _add(self, mutator: str, node: ast.AST, *texts: object) -> None:
        for text in dict.fromkeys(map(str, texts)):
            if text != self._text(node):
                self.edits.append([mutator, *self._span(node), text])

    def visit(self, node: ast.AST, siblings: list[str]) -> None:
        if isinstance(node, ast.Call):
            self._edit_call(node, siblings)
        elif isinstance(node, ast.FunctionDef):
            self._edit_function(node)
        elif isinstance(node, ast.stmt):
            self._edit_statement(node)
        elif isinstance(node, ast.Constant):
            self._edit_constant(node)
        elif isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            self._edit_expression(node)

    def add_switches(self, tree: ast.Module, switches: list[str]) -> None:
        """Lines that change how the library runs, such as without gradients."""
        imports = [node for node in tree.body if isinstance(node, (ast.Import, ast.ImportFrom))]
        for node in imports[-1:]:
            self._add("graph: switch", node, *(f"{self._text(node)}; {each}" for each in switches))

    def _edit_call(self, node: ast.Call, siblings: list[str]) -> None:
        callee = self._text(node.func)
        if isinstance(node.func, ast.Attribute):
            owner = callee.rpartition(".")[0]
            self._add("API: replace", node.func, *(f"{owner}.{name}" for name in siblings))
            self._add("API: bypass", node, *([] if node.args else [owner]))
        self._add("API: bypass", node, *(f"({self._text(each)})" for each in node.args[:1]))
        arguments = [self._text(each) for each in node.args]
        for each in node.keywords:
            arguments.append((each.arg + "=" if each.arg else "**") + self._text(each.value))
        for index in range(max(len(node.args) - 1, 0), len(arguments)):
            rest = ", ".join(arguments[:index] + arguments[index + 1 :])
            self._add("API: drop argument", node, f"{callee}({rest})")

    def _edit_function(self, node: ast.FunctionDef) -> None:
        for decorator in node.decorator_list:
            start, end = self._span(decorator)
            self.edits.append(["graph: drop decorator", start - 1, end, ""])
        parameters = [each.arg for each in node.args.args if each.arg != "self"]
        for index, statement in enumerate(node.body):
            earlier = [each for each in node.body[:index] if isinstance(each, ast.Assign)]
            values = parameters[:1] + [self._text(each.targets[0]) for each in earlier[-1:]]
            if isinstance(statement, (ast.Return, ast.Assign, ast.Expr)):
                self._add("graph: return early", statement, *("return " + each for each in values))

    def _edit_statement(self, node: ast.stmt) -> None:
        if isinstance(node, (ast.If, ast.While)) and "__main__" not in self._text(node.test):
            self._add("control flow: negate", node.test, f"not ({self._text(node.test)})")
        elif isinstance(node, ast.With):
            last = node.items[-1]
            end = self._span(last.optional_vars or last.context_expr)[1]
            self.edits.append(["control flow: drop context", self._span(node)[0], end, "if True"])
        elif isinstance(node, (ast.Expr, ast.AugAssign)):
            self._add("control flow: drop statement", node, "pass")

    def _edit_constant(self, node: ast.Constant) -> None:
        value = node.value
        if isinstance(value, bool):
            self._add("variable: flip", node, not value)
        elif isinstance(value, int):
            self._add("variable: number", node, 0, 1, 2, 4, -1, value + 1, value - 1)
        elif isinstance(value, float):
            self._add("variable: number", node, 0.0, 1.0, -value, value / 2, value + 1.5)
        elif value in ("inf", "-inf", "nan"):
            self._add("variable: number", node, '"1"', '"2"', '"-3"')
        elif isinstance(value, str) and "\n" not in value:
            self._add("variable: none", node, None)

    def _edit_expression(self, node: ast.AST) -> None:
        if isinstance(node, (ast.List, ast.Tuple)):
            items = [self._text(each) for each in node.elts]
            form = "[{}]" if isinstance(node, ast.List) else "({})"
            for changed in (items[:-1], items[1:], items + items[-1:] if items else ["1", "2"]):
                self._add("variable: length", node, form.format("".join(x + "," for x in changed)))
        elif isinstance(node, ast.Attribute) and node.attr in _DTYPES + _OTHER_DTYPES:
            self._add("variable: dtype", node, *(f"{self._text(node.value)}.{x}" for x in _DTYPES))
        elif isinstance(node, ast.Subscript):
            self._add("variable: drop subscript", node, self._text(node.value))
        elif isinstance(node, ast.UnaryOp):
            self._add("variable: operator", node, f"({self._text(node.operand)})")
        elif isinstance(node, ast.BinOp):
            left, right = f"({self._text(node.left)})", f"({self._text(node.right)})"
            self._add("variable: operator", node, left, right, *(left + x + right for x in "+*"))
        elif isinstance(node, ast.IfExp):
            self._add("variable: operator", node, self._text(node.body), self._text(node.orelse))
