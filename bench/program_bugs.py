"""Run `programs` on the APIs of public compiler bugs, knowing only their names.

A bug counts when a confirmed finding matches the `cause` column of program_bugs.tsv: a pattern,
model-labelled from the report, over the finding's title, its program and how that was compiled.
A run is stopped as soon as it has found its bug.
"""

from __future__ import annotations

import argparse
import csv
import re
import signal
import subprocess
import time
from pathlib import Path

import common

BUGS = Path(__file__).with_name("program_bugs.tsv")
COMPILERS = {"torch": "inductor", "onnxruntime": "onnxruntime", "tensorflow": "xla", "jax": "jit"}


def has_cause(script: str, cause: str) -> bool:
    title = script.partition(". Exits 0")[0]
    program = re.findall(r"^ *(?:[vx]\d\w*|layer\d+) = .*", script, re.MULTILINE)
    modes = re.findall(r"^got = .*", script, re.MULTILINE) or script.splitlines()[-10:]
    return re.search(cause, "\n".join([title, *program, *modes]), re.DOTALL) is not None


def seconds_to_find(bug: dict[str, str], options: argparse.Namespace) -> float | None:
    workspace = options.keep / bug["report"].rpartition("/")[2]
    workspace.mkdir(parents=True)
    compiler = COMPILERS[bug["version"].split()[0]]
    flags = ("--compiler", compiler, "--time", options.time, "--trace", str(workspace / "trace"))
    command = common.command(options, workspace, "programs", *bug["apis"].split(), *flags)
    started, found = time.monotonic(), None
    report = (workspace / "report.json").open("w")
    engine = subprocess.Popen(command, stdout=report, stderr=subprocess.PIPE, text=True)
    with report, engine:
        for line in engine.stderr or ():
            if found or not line.startswith("confirmed "):
                continue
            print(f"    {time.monotonic() - started:.0f} s: {line.strip()[:200]}", flush=True)
            script = workspace / "findings" / f"finding_{line.split()[1]}.py"
            if has_cause(script.read_text(), bug["cause"]):
                found = time.monotonic() - started
                engine.send_signal(signal.SIGINT)
    return found


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("keep", type=Path, help="a new folder for the workspaces")
    parser.add_argument("rows", help="a pattern over report and version, such as 'torch 2.8'")
    parser.add_argument("--time", default="4m", help="for each bug")
    options = parser.parse_args()
    with BUGS.open() as table:
        rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        bugs = [row for row in rows if re.search(options.rows, f"{row['report']} {row['version']}")]
    common.hunt_each(bugs, "apis", lambda bug: seconds_to_find(bug, options))


if __name__ == "__main__":
    main()
