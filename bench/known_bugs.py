"""Fuzz APIs that have a public crash report, knowing only their names.

Each reproducer is then run by plain Python, outside tensorhound, and must show its symptom.
"""

from __future__ import annotations

import csv
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import common

BUGS = Path(__file__).with_name("known_crashes.tsv")


def shows_symptom(python: str, finding: dict[str, Any], folder: str) -> bool:
    result = subprocess.run(
        [python, finding["reproducer"]], capture_output=True, text=True, cwd=folder, check=False
    )
    if result.returncode < 0:
        return bool(signal.Signals(-result.returncode).name == finding["symptom"])
    marker = "Timeout (" if finding["kind"] == "hang" else finding["symptom"]
    return result.returncode != 0 and marker in result.stderr


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("--time", default="60s", help="for each API")
    parser.add_argument("--keep", type=Path, help="keep the workspaces in this folder")
    parser.add_argument("--package", choices=("torch", "tf"), default="torch")
    options = parser.parse_args()
    with BUGS.open() as table:
        rows = csv.DictReader(table, delimiter="\t")
        bugs = [row for row in rows if row["api"].startswith(options.package + ".")]

    hit_apis = scripts = faithful_scripts = 0
    for bug in bugs:
        with tempfile.TemporaryDirectory() as folder:
            workspace = (options.keep or Path(folder)) / bug["api"]
            report = common.run(options, workspace, "fuzz", bug["api"], "--time", options.time)
            findings = report["findings"]
            faithful = [shows_symptom(options.python, each, folder) for each in findings]
        hit_apis += any(each["kind"] in ("crash", "assert") for each in findings)
        scripts += len(findings)
        faithful_scripts += sum(faithful)
        print(f"{bug['api']} (reported: {bug['kind']}), {report['apis'][0]['calls']:,} calls")
        for finding, is_faithful in zip(findings, faithful):
            verdict = "reproduces" if is_faithful else "DOES NOT REPRODUCE"
            print(f"    {finding['id']} {verdict}: {finding['title'][:100]}", flush=True)
    print(f"A crash or assert in {hit_apis} of {len(bugs)} APIs.")
    print(f"{faithful_scripts} of {scripts} scripts show their symptom under plain Python.")


if __name__ == "__main__":
    main()
