"""Finds the statement at which a user's own code rejected a call, and says what it asks for.

`assert w.shape == (d,)` after `_, d = x.shape` reads, in the rule language, as `rank(x) == 2` and
`same(shape(w), [shape(x, 1)])`. The engine takes these for guesses.
"""

from __future__ import annotations

import ast
import contextlib
import json
import re
import traceback
from types import FrameType
from typing import Any, Callable, NamedTuple

from . import libs, sources

_SIGNS: dict[type, str] = {
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.In: "in", ast.NotIn: "not in", ast.And: "and", ast.Or: "or",
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
}  # fmt: skip
_PROPERTIES = {
    **dict.fromkeys(("ndim", "dim", "ndimension"), "rank({})"),
    **dict.fromkeys(("item", "int", "bool", "tuple", "list", "contiguous"), "{}"),
    "dtype": "dtype({})",
    "numel": "numel({})",
    "min": "min({})",
    "max": "max({})",
    "len": "len({})",
    "is_floating_point": "is_floating(dtype({}))",
    "is_complex": "is_complex(dtype({}))",
    "is_contiguous": '(layout({}) == "contiguous")',
}

_known: dict[Any, tuple[str, list[str]]] = {}


class _Term(NamedTuple):
    text: str
    is_list: bool = False
    tensor: str = ""  # whose whole shape it is


def failed_statement(
    error: BaseException, arguments: Callable[[], dict[str, Any]], adapter: libs.Adapter
) -> tuple[str, list[str]]:
    """Its source and its rules; both are empty where no code of the user's is at fault."""
    places = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not libs.is_library(str(frame.f_globals.get("__name__")))
        and not str(frame.f_globals.get("__name__")).startswith(("_tensorhound", "triton"))
    ]
    key = tuple((frame.f_code, line) for frame, line in places)
    if key not in _known:
        _known[key] = "", []
        # A helper such as require(test) raises, and its caller has the test.
        for frame, line in reversed(places[-2:]):
            with contextlib.suppress(Exception):  # there may be no source
                source, rules = _Reader(frame, line, arguments(), adapter).read()
                if rules or not _known[key][0]:
                    _known[key] = source, rules
                if rules:
                    break
    return _known[key]


class _Reader:
    """Its methods raise whatever they may for what the rule language cannot say."""

    def __init__(
        self, frame: FrameType, line: int, arguments: dict[str, Any], adapter: libs.Adapter
    ) -> None:
        self._frame, self._arguments, self._adapter = frame, arguments, adapter
        self._text, module = sources.parsed(frame.f_code.co_filename)
        self._around = [
            node
            for node in ast.walk(module)
            if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)
        ]
        self._function = [node for node in self._around if isinstance(node, ast.FunctionDef)][-1]
        self._rules: list[str] = []

    def read(self) -> tuple[str, list[str]]:
        statement: Any = self._around[-1]
        shown, prefix, test = statement, "", None
        if isinstance(statement, ast.Assert):
            shown, prefix, test = statement.test, "assert ", statement.test
        elif isinstance(statement, ast.Raise) and isinstance(self._around[-2], ast.If):
            shown, prefix = self._around[-2].test, "if "
            is_else = statement in self._around[-2].orelse
            test = shown if is_else else ast.UnaryOp(ast.Not(), shown)
        elif isinstance(statement, ast.Expr) and getattr(statement.value, "args", None):
            test = vars(statement.value)["args"][0]
        elif isinstance(statement, ast.Assign):
            with contextlib.suppress(Exception):
                self._items_of(statement.targets[0], statement.value)
        for part in _conjuncts(test) if test else ():
            with contextlib.suppress(Exception):
                self._rules.append(self._term(part).text)
        source = " ".join((ast.get_source_segment(self._text, shown) or "").split())
        return prefix + source, list(dict.fromkeys(self._rules))

    def _items_of(self, target: Any, value: ast.expr) -> list[Any]:
        """What a tuple of names is given, each as a node or as a term."""
        if isinstance(value, ast.Tuple):
            return value.elts
        count = len(target.elts)
        whole = self._term(value)
        stars = [at for at, each in enumerate(target.elts) if isinstance(each, ast.Starred)]
        if whole.tensor:
            bound = f">= {count - 1}" if stars else f"== {count}"
            self._rules.append(f"rank({whole.tensor}) {bound}")
        places = [at - count if stars and at > stars[0] else at for at in range(count)]
        return [self._item(whole, str(place)) for place in places]

    def _item(self, whole: _Term, place: str) -> _Term:
        return _Term(
            f"shape({whole.tensor}, {place})" if whole.tensor else f"{whole.text}[{place}]"
        )

    def _name(self, node: ast.Name) -> _Term:
        value = self._frame.f_locals[node.id]
        givers = [name for name, each in self._arguments.items() if each is value]
        if givers and hasattr(value, "shape"):
            return _Term(givers[0])
        if node.id in [
            each.arg for each in ast.walk(self._function.args) if isinstance(each, ast.arg)
        ]:
            (name,) = [node.id] if node.id in self._arguments else givers
            return _Term(name, isinstance(value, (list, tuple)))
        earlier = [
            each
            for each in ast.walk(self._function)
            if isinstance(each, ast.Assign) and (each.end_lineno or 0) < node.lineno
        ]
        for assignment in sorted(earlier, key=lambda each: -each.lineno):
            target = assignment.targets[0]
            names = [getattr(each, "id", "") for each in getattr(target, "elts", [target])]
            if node.id in names and isinstance(target, ast.Name):
                return self._term(assignment.value)
            if node.id in names:
                item = self._items_of(target, assignment.value)[names.index(node.id)]
                return item if isinstance(item, _Term) else self._term(item)
        raise LookupError(node.id)

    def _constant(self, value: Any) -> _Term:
        if isinstance(value, (list, tuple, set, frozenset, dict)):
            return _Term(f"[{', '.join(self._constant(each).text for each in value)}]", True)
        encoded = self._adapter.encode(value)
        return _Term(encoded["dtype"] if isinstance(encoded, dict) else json.dumps(encoded))

    def _member(self, owner: _Term, name: str, arguments: list[ast.expr]) -> _Term:
        if name not in ("shape", "size"):
            assert not arguments
            return _Term(_PROPERTIES[name].format(owner.text), owner.is_list and name != "len")
        shape = _Term(f"shape({owner.text})", True, owner.text)
        return self._item(shape, self._term(arguments[0]).text) if arguments else shape

    def _subscript(self, node: ast.Subscript) -> _Term:
        whole = self._term(node.value)
        place: Any = node.slice
        if not isinstance(place, ast.Slice):
            is_wrapped = type(place).__name__ == "Index"  # before Python 3.9
            index = self._term(place.value if is_wrapped else place).text
            # Rules know a tensor only by its range, which is where its ends lie if it is in order.
            if not whole.is_list and index in ("0", "-1"):
                return _Term(f"{'min' if index == '0' else 'max'}({whole.text})")
            return self._item(whole, index)
        length = f"len({whole.text})"
        first = ast.literal_eval(place.lower) if place.lower else 0
        end = ast.literal_eval(place.upper) if place.upper else None
        start = f"{length} + {first}" if first < 0 else first
        stop = length if end is None else f"{length} + {end}" if end < 0 else end
        return _Term(f"[{self._item(whole, 'at_').text} for at_ in {start}..{stop} - 1]", True)

    def _for_all(self, node: Any) -> _Term:
        """Of a test that each element of a tensor must pass."""
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitAnd):
            return _Term(f"({self._for_all(node.left).text} and {self._for_all(node.right).text})")
        (sign,), small, large = node.ops, node.left, node.comparators[0]
        if isinstance(sign, (ast.Gt, ast.GtE)):
            small, large = large, small
        text = {ast.Gt: "<", ast.Lt: "<", ast.GtE: "<=", ast.LtE: "<="}[type(sign)]
        source = "".join(str(ast.get_source_segment(self._text, node)).split())
        neighbours = re.search(r"(\w+)(?:\[1:]|\.diff\(\))|diff\((\w+)\)", source)
        if neighbours:
            tensor = ast.copy_location(ast.Name(neighbours[1] or neighbours[2]), node)
            name = self._name(tensor).text
            has_ties = f'(fill({name}) == "sorted" or fill({name}) == "rising")'
            return _Term(has_ties if text == "<=" else _without_ties(name, "rising"))
        least, most = self._term(small).text, self._term(large).text
        least = f"max({least})" if self._is_tensor(least) else least
        return _Term(f"({least} {text} {f'min({most})' if self._is_tensor(most) else most})")

    def _is_tensor(self, text: str) -> bool:
        return hasattr(self._arguments.get(text), "shape")

    def _comparison(self, node: ast.Compare) -> _Term:
        for call in ast.walk(node):
            if getattr(getattr(call, "func", None), "attr", "") == "unique":
                tensor = (vars(call)["args"] or [vars(call)["func"].value])[0]
                return _Term(_without_ties(self._term(tensor).text, "distinct"))
        left, sign = self._term(node.left), node.ops[0]
        (other,) = node.comparators
        if isinstance(sign, (ast.Is, ast.IsNot)) and getattr(other, "value", 0) is None:
            return _Term(f"({'not ' * isinstance(sign, ast.IsNot)}is_none({left.text}))")
        right = self._term(other)
        if isinstance(sign, (ast.Eq, ast.NotEq)) and (left.is_list or right.is_list):
            return _Term(f"({'not ' * isinstance(sign, ast.NotEq)}same({left.text}, {right.text}))")
        text = {ast.Is: "==", ast.IsNot: "!=", **_SIGNS}[type(sign)]
        return _Term(f"({left.text} {text} {right.text})")

    def _term(self, node: Any) -> _Term:
        frame = self._frame
        names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        # What a class is built with differs from call to call. What an instance holds does not.
        fixed = {"self"} if "self" not in self._arguments else set()
        if not names & (set(frame.f_code.co_varnames + frame.f_code.co_cellvars) - fixed):
            code = compile(ast.fix_missing_locations(ast.Expression(node)), "<test>", "eval")
            return self._constant(eval(code, frame.f_globals, frame.f_locals))
        if isinstance(node, ast.Name):
            return self._name(node)
        if isinstance(node, ast.Attribute):
            if getattr(node.value, "id", "") == "self":
                return _Term(node.attr)
            return self._member(self._term(node.value), node.attr, [])
        if isinstance(node, ast.Call):
            callee = node.func
            is_method = isinstance(callee, ast.Attribute) and not (
                isinstance(callee.value, ast.Name) and callee.value.id not in frame.f_locals
            )
            owner, *rest = [vars(callee)["value"], *node.args] if is_method else node.args
            name = getattr(callee, "attr", "") or vars(callee)["id"]
            if name == "all":
                return self._for_all(owner)
            return self._member(self._term(owner), name, rest)
        if isinstance(node, ast.Subscript):
            return self._subscript(node)
        if isinstance(node, (ast.Tuple, ast.List, ast.Set)):
            return _Term(f"[{', '.join(self._term(each).text for each in node.elts)}]", True)
        if isinstance(node, ast.UnaryOp):
            sign = {ast.Not: "not ", ast.USub: "-"}[type(node.op)]
            return _Term(f"({sign}{self._term(node.operand).text})")
        if isinstance(node, ast.Compare):
            parts = _conjuncts(node)
            return (
                self._comparison(node)
                if len(parts) == 1
                else self._term(ast.BoolOp(ast.And(), parts))
            )
        operands = node.values if isinstance(node, ast.BoolOp) else [node.left, node.right]
        sign = f" {_SIGNS[type(node.op)]} "
        return _Term(f"({sign.join(self._term(each).text for each in operands)})")


def _without_ties(name: str, fill: str) -> str:
    return f'(fill({name}) == "{fill}" and max({name}) - min({name}) + 1 >= numel({name}))'


def _conjuncts(test: ast.expr) -> list[ast.expr]:
    """Each becomes a rule of its own, so that one which cannot be read does not cost the others."""
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        return [part for each in test.values for part in _conjuncts(each)]
    if isinstance(test, ast.Compare) and len(test.ops) > 1:
        lefts = [test.left, *test.comparators]
        return [ast.Compare(a, [op], [b]) for a, op, b in zip(lefts, test.ops, test.comparators)]
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        denied = test.operand
        if isinstance(denied, ast.UnaryOp) and isinstance(denied.op, ast.Not):
            return _conjuncts(denied.operand)
        if isinstance(denied, ast.BoolOp) and isinstance(denied.op, ast.Or):
            return [p for each in denied.values for p in _conjuncts(ast.UnaryOp(ast.Not(), each))]
    return [test]
