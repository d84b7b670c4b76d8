"""Print the compared cases of workspaces, with their labels, for `judge_score --record`."""

from __future__ import annotations

import argparse
import json
import sqlite3
from pathlib import Path
from typing import Any, Iterator

import hunt_quality

# A larger one would take megabytes to record.
MOST_ELEMENTS = 3000
FINDINGS = """
SELECT id, api, oracle, library, test_case,
  coalesce((SELECT text FROM rules WHERE rules.api = findings.api ORDER BY rowid DESC), '')
FROM findings WHERE state = 'confirmed' AND got != '' AND test_case != ''
"""


def elements_of(case: Any) -> int:
    total = 0
    for each in case["program"]["inputs"]:
        count = 1
        for size in each["tensor"]["tensor"]["shape"]:
            count *= size
        total += count
    return total


def cases_in(workspace: Path, options: argparse.Namespace) -> Iterator[dict[str, Any]]:
    causes = hunt_quality.read_causes()
    rows = sqlite3.connect(workspace / "workspace.db").execute(FINDINGS)
    for finding, api, oracle, library, text, rules in rows:
        label = options.label or causes.get((library.split()[0], finding))
        case = json.loads(text)
        if label is None or elements_of(case) > MOST_ELEMENTS:
            continue
        yield {
            "set": options.set,
            "label": label,
            "is_fault": label != hunt_quality.FALSE_ALARM,
            "api": api,
            "oracle": oracle,
            "reference": case["trusted"]["substitute"] if oracle == "reference" else "",
            "case": case,
            "rules": rules,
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
