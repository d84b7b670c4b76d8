"""Count the false alarms, duplicates and wrong merges of hunts, and measure their scripts."""

from __future__ import annotations

import csv
import statistics
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import common

CAUSES = Path(__file__).with_name("hunt_causes.tsv")
FALSE_ALARM = "false"


def read_causes() -> dict[tuple[str, str], str]:
    with CAUSES.open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {(row["library"], row["id"]): row["cause"] for row in rows}


def print_groups(findings: list[Any]) -> None:
    causes, groups = read_causes(), defaultdict(list)
    for finding in findings:
        cause = causes.get((finding["library"].split()[0], finding["id"]))
        if cause is None:
            print(f"No cause is recorded for {finding['id']} ({finding['api']}).")
        else:
            # Version 1 has no groups.
            groups[finding.get("group", finding["id"])].append(cause)
    # A reader sees the first finding of each group.
    shown = [members[0] for members in groups.values()]
    real = [cause for cause in shown if cause != FALSE_ALARM]
    bugs = {cause for members in groups.values() for cause in members} - {FALSE_ALARM}
    merged = sum(len(set(members)) > 1 for members in groups.values())
    print(f"{len(findings)} findings in {len(groups)} groups, with {len(bugs)} distinct bugs")
    print(f"False alarms: {len(shown) - len(real)}, duplicates: {len(real) - len(set(real))}")
    print(f"Groups that join two causes: {merged}")


def print_lengths(findings: list[Any]) -> None:
    for kind in ("wrong-result", "crash"):
        scripts = [Path(each["reproducer"]) for each in findings if each["kind"] == kind]
        lengths = [len(script.read_text().splitlines()) for script in scripts]
        if lengths:
            print(f"{len(lengths)} {kind} scripts, with a median of", statistics.median(lengths))


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("workspaces", nargs="+", type=Path)
    parser.add_argument("--replay", action="store_true", help="run each script in a new Python")
    options = parser.parse_args()
    for workspace in options.workspaces:
        print(f"== {workspace}")
        findings = common.run(options, workspace, "findings")["findings"]
        print_groups(findings)
        print("Of the tier ordinary:")
        print_groups([each for each in findings if each.get("tier") == "ordinary"])
        print_lengths(findings)
        if options.replay:
            replayed = common.run(options, workspace, "replay")["findings"]
            print(dict(Counter(each["result"] for each in replayed)))


if __name__ == "__main__":
    main()
