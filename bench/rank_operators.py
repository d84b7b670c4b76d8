"""Prints libs/commonest.txt: the names that the code in some folders calls most, in any library."""

from __future__ import annotations

import ast
import collections
import re
import sys
from pathlib import Path

LIBS = Path(__file__).resolve().parent.parent / "python/tensorhound/worker/libs"
MOST_NAMES = 250
MODULES = {"torch", "F", "nn", "functional", "linalg", "fft", "special"}
SYMBOLS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.MatMult: "matmul"}


def plain(name: str) -> str:
    return name.rpartition(".")[2].replace("_", "").lower()


def names_used_in(path: Path) -> set[str]:
    names = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.BinOp) and type(node.op) in SYMBOLS:
            names.add(SYMBOLS[type(node.op)])
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            owner = ast.unparse(node.func.value).rpartition(".")[2]
            # Strings and lists have methods of such names too.
            if owner in MODULES or not (
                hasattr(str, node.func.attr) or hasattr(list, node.func.attr)
            ):
                names.add(plain(node.func.attr))
    return names


def main() -> None:
    rules = next(LIBS.glob("torch/torch-*.rules")).read_text()
    operators = set(map(plain, re.findall(r"^api ([\w.]+)", rules, re.MULTILINE)))
    files: collections.Counter[str] = collections.Counter()
    for folder in sys.argv[1:]:
        for path in sorted(Path(folder).rglob("*.py")):
            files.update(sorted(names_used_in(path) & operators))
    print(
        "# Operators in lower case and without underscores, by the number of files that use them in"
    )
    print(
        "#", ", ".join(Path(folder).name for folder in sys.argv[1:]), "(bench/rank_operators.py)."
    )
    print("\n".join(name for name, _ in files.most_common(MOST_NAMES)))


if __name__ == "__main__":
    main()
