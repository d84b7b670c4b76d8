"""Run a command with and without `tensorhound record`, and compare time, memory and output."""

from __future__ import annotations

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import common


def measure(command: list[str]) -> tuple[float, float, str]:
    """Seconds, the peak of its largest process in MB, and its last line."""
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        lines = process.stdout.read().decode().splitlines()
        usage = os.wait4(process.pid, 0)[2]
    return time.monotonic() - started, usage.ru_maxrss / 1024, lines[-1]


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("words", nargs="+", help="the command, after --")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        calls = Path(folder, "calls.jsonl")
        record = [
            options.tensorhound,
            "record",
            "--workspace",
            folder,
            "--output",
            str(calls),
            "--",
        ]
        pairs = [
            (measure(options.words), measure(record + options.words)) for _ in range(options.runs)
        ]
        for name, runs in zip(("plain", "recorded"), zip(*pairs)):
            seconds, megabytes = (statistics.median(run[at] for run in runs) for at in (0, 1))
            print(
                f"{name}: {seconds:.1f} s, {megabytes:.0f} MB of memory; it ends with {runs[0][2]}"
            )
        stored = Path(folder, "workspace.db").stat().st_size / 1e6
        print(f"{len(calls.read_text().splitlines())} calls, in a workspace of {stored:.1f} MB")


if __name__ == "__main__":
    main()
