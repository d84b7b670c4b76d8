"""What the benchmark scripts share."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any, Callable

BUILT_PROGRAM = Path(__file__).resolve().parent.parent / "build/bin/tensorhound"


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--python", default=sys.executable, help="holds the library")
    parser.add_argument("--tensorhound", default=str(BUILT_PROGRAM))
    parser.add_argument("--seed", default="0")
    parser.add_argument("--jobs", default="1")
    return parser


def command(options: argparse.Namespace, workspace: Path, *arguments: str) -> list[str]:
    words = [options.tensorhound, *arguments, "--json", "--workspace", str(workspace)]
    return [*words, "--python", options.python, "--seed", options.seed, "--jobs", options.jobs]


def run(options: argparse.Namespace, workspace: Path, *arguments: str) -> Any:
    """Run one tensorhound command and return its JSON."""
    result = subprocess.run(
        command(options, workspace, *arguments), capture_output=True, text=True, check=False
    )
    # A run that leaves a gap ends with status 2, and still has a report.
    if result.returncode > 2 or not result.stdout:
        sys.exit(result.stderr)
    return json.loads(result.stdout)


def hunt_each(
    bugs: list[dict[str, str]], column: str, seconds_to_find: Callable[[Any], float | None]
) -> None:
    """Print whether each was found. That column names its APIs."""
    found = 0
    for bug in bugs:
        seconds = seconds_to_find(bug)
        found += seconds is not None
        result = "MISSED" if seconds is None else f"found after {seconds:.0f} s"
        print(f"{bug['report']} ({bug[column]}): {result}", flush=True)
    print(f"{found} of {len(bugs)} bugs.")


def megabytes(pid: int, field: str = "RssAnon") -> float:
    """By default the memory that is the process's own, and not a cache of files."""
    try:
        lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    except OSError:
        return 0
    return sum(int(line.split()[1]) / 1024 for line in lines if line.startswith(field))


def process_tree(pid: int) -> list[int]:
    """The process first, then its descendants."""
    try:
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return [pid]
    return [pid, *(each for child in " ".join(lists).split() for each in process_tree(int(child)))]
