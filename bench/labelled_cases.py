"""Print the compared cases of workspaces, with their labels, for `judge_score --record`."""

from __future__ import annotations

import argparse
import json
import sqlite3
from pathlib import Path
from typing import Any, Iterator

import hunt_quality

FINDINGS = """
SELECT *,
  coalesce((SELECT text FROM rules WHERE rules.api = findings.api ORDER BY rowid DESC), '') AS rules
FROM findings WHERE state = 'confirmed' AND got != '' AND test_case != ''
"""


def cases_in(workspace: Path, options: argparse.Namespace) -> Iterator[dict[str, Any]]:
    causes = hunt_quality.read_causes()
    database = sqlite3.connect(workspace / "workspace.db")
    database.row_factory = sqlite3.Row
    for row in map(dict, database.execute(FINDINGS)):
        label = options.label or causes.get((row["library"].split()[0], row["id"]))
        # A failure that comes and goes need not show in the run that is recorded.
        if label is None or row.get("failures", 0) < row.get("tries", 0):
            continue
        case, oracle = json.loads(row["test_case"]), row["oracle"]
        yield {
            "set": options.set,
            "label": label,
            "is_fault": label != hunt_quality.FALSE_ALARM,
            "api": row["api"],
            "oracle": oracle,
            "reference": case["trusted"]["substitute"] if oracle == "reference" else "",
            "case": case,
            "rules": row["rules"],
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", help="under which the cases are scored")
    parser.add_argument("workspaces", nargs="+", type=Path)
    parser.add_argument("--label", help="of all, in place of the causes in hunt_causes.tsv")
    options = parser.parse_args()
    for workspace in options.workspaces:
        for case in cases_in(workspace, options):
            print(json.dumps(case))


if __name__ == "__main__":
    main()
