"""Localise real faults, and rank the place where each was fixed.

FAULTS is a folder with faults.tsv (id, version, fix_files, fix_functions) and ID.py for each row.
Ties count at their worst rank. A fault that is not ranked at all takes the rank after the last.
"""

from __future__ import annotations

import argparse
import collections
import csv
import json
import statistics
import time
from pathlib import Path
from typing import Any

import common


def is_fix_file(name: str, fault: dict[str, str]) -> bool:
    """A symbol table gives only the last part of a native file's path."""
    fixes = fault["fix_files"].split(";")
    return any(name.endswith("/" + fix) or name == Path(fix).name for fix in fixes)


def is_fix_function(name: str, fault: dict[str, str]) -> bool:
    fixes = fault["fix_functions"].split(";")
    return any(name == fix or name.endswith("::" + fix) for fix in fixes)


def first_ranks(ranking: dict[str, Any], fault: dict[str, str]) -> list[int]:
    return [
        min(
            (each["rank"] for each in ranking[level] if is_fix(each["name"], fault)),
            default=len(ranking[level]) + 1,
        )
        for level, is_fix in (("files", is_fix_file), ("functions", is_fix_function))
    ]


def localize(fault: dict[str, str], options: argparse.Namespace) -> Any:
    report = options.keep / (fault["id"] + ".json")
    if not report.exists():
        options.python = dict(each.split("=") for each in options.release)[fault["version"]]
        script, started = options.faults / (fault["id"] + ".py"), time.monotonic()
        flags = ("--alternatives", "--time", options.time)
        document = common.run(options, options.keep, "localize", str(script), *flags)
        report.write_text(json.dumps({**document, "seconds": time.monotonic() - started}))
    return json.loads(report.read_text())


def summary(ranks: Any) -> str:
    tops = " | ".join(str(sum(rank <= top for rank in ranks)) for top in (1, 5, 10))
    return f"{tops} | {statistics.mean(ranks):.1f}"


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("faults", type=Path)
    parser.add_argument("keep", type=Path, help="holds the rankings; finished ones are reused")
    parser.add_argument("--release", action="append", required=True, metavar="VERSION=PYTHON")
    parser.add_argument("--time", default="60s")
    options = parser.parse_args()
    options.keep.mkdir(parents=True, exist_ok=True)
    with (options.faults / "faults.tsv").open() as table:
        faults = list(csv.DictReader(table, delimiter="\t"))

    rows = collections.defaultdict(list)
    for fault in faults:
        report = localize(fault, options)
        file, function = first_ranks(report, fault)
        print(f"{fault['id']}: file {file}, function {function}, {report['seconds']:.0f} s")
        for other in report["alternatives"]:
            rows[other["sources"], other["formula"]].append(first_ranks(other, fault))
    print(f"\nOf {len(faults)} faults:\n")
    print("| Sources | Formula | Files: top 1 | 5 | 10 | Mean | Functions: top 1 | 5 | 10 | Mean |")
    for (sources, formula), ranks in rows.items():
        print(f"| {sources} | {formula} | {' | '.join(map(summary, zip(*ranks)))} |")


if __name__ == "__main__":
    main()
