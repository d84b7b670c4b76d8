"""Fuzz APIs that have a public bug report, knowing only their names.

A bug counts when a finding matches the `cause` column of known_bugs.tsv: a pattern, model-labelled
from the report, over the finding's kind, title, stack and script. Each script is then run by plain
Python, outside tensorhound, and must show its symptom.
"""

from __future__ import annotations

import argparse
import csv
import json
import re
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import common

BUGS = Path(__file__).with_name("known_bugs.tsv")


def run_script(python: str, finding: dict[str, Any]) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        command = [python, finding["reproducer"]]
        return subprocess.run(command, capture_output=True, text=True, cwd=folder, check=False)


def shows_symptom(python: str, finding: dict[str, Any]) -> bool:
    result = run_script(python, finding)
    if result.returncode < 0:
        return bool(signal.Signals(-result.returncode).name == finding["symptom"])
    marker = "Timeout (" if finding["kind"] == "hang" else finding["symptom"]
    return result.returncode != 0 and marker in result.stderr


def has_cause(finding: dict[str, Any], cause: str) -> bool:
    parts = [finding["kind"], finding["title"], *finding["stack"][:4]]
    text = "\n".join([*parts, Path(finding["reproducer"]).read_text()])
    return re.search(cause, text, re.DOTALL) is not None


def findings_for(api: str, options: argparse.Namespace) -> Any:
    report = options.keep / api / "report.json"
    if not report.exists():
        document = common.run(options, report.parent, "fuzz", api, "--time", options.time)
        report.write_text(json.dumps(document))
    return json.loads(report.read_text())["findings"]


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("keep", type=Path, help="holds the workspaces; finished ones are reused")
    parser.add_argument("--time", default="60s", help="for each API")
    parser.add_argument("--package", choices=("torch", "tf"), default="torch")
    parser.add_argument("--scripts", action="store_true", help="run the scripts too")
    parser.add_argument("--newer", help="an interpreter to try the known bugs' scripts in")
    options = parser.parse_args()
    with BUGS.open() as table:
        rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        bugs = [row for row in rows if row["api"].startswith(options.package + ".")]

    found, faithful = [], []
    for bug in bugs:
        findings = findings_for(bug["api"], options)
        same = [each for each in findings if has_cause(each, bug["cause"])]
        found += [bug["kind"]] if same else []
        print(f"{bug['api']} ({bug['kind']}): {'found' if same else 'MISSED'}", flush=True)
        for finding in findings:
            notes = ["same cause"] if finding in same else []
            if options.scripts:
                faithful.append(shows_symptom(options.python, finding))
                notes += [] if faithful[-1] else ["DOES NOT REPRODUCE"]
            if options.newer and finding in same:
                notes.append(f"exits {run_script(options.newer, finding).returncode} when newer")
            print(f"    {finding['id']} {finding['title'][:100]} {notes or ''}", flush=True)
    print(f"{len(found)} of {len(bugs)} bugs, {found.count('wrong-result')} of them wrong results.")
    if options.scripts:
        print(f"{sum(faithful)} of {len(faithful)} scripts show their symptom under plain Python.")


if __name__ == "__main__":
    main()
