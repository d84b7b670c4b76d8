"""Run one long hunt, and follow the memory of the engine and of all its workers."""

from __future__ import annotations

import json
import resource
import subprocess
import time
from pathlib import Path

import common


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("keep", type=Path, help="the workspace")
    parser.add_argument("words", nargs="+", help="the command and its targets, after --")
    parser.add_argument("--minutes", type=int, default=60)
    options = parser.parse_args()
    options.keep.mkdir(parents=True, exist_ok=True)
    flags = ("--time", f"{options.minutes}m")
    command = common.command(options, options.keep, *options.words, *flags)
    report, started, samples = options.keep / "report.json", time.monotonic(), []
    with report.open("w") as output, subprocess.Popen(command, stdout=output) as engine:
        while engine.poll() is None:
            sizes = [common.megabytes(pid) for pid in common.process_tree(engine.pid)]
            samples.append((sizes[0], sum(sizes[1:])))
            time.sleep(5)
    print(f"Exit status {engine.returncode} after {time.monotonic() - started:.0f} s.")
    for sixth in range(6):
        part = samples[sixth * len(samples) // 6 : (sixth + 1) * len(samples) // 6]
        engine_size, workers = (sorted(column)[len(column) // 2] for column in zip(*part))
        print(f"Sixth {sixth + 1}, medians: engine {engine_size:.0f} MB, workers {workers:.0f} MB")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"The largest single process peaked at {peak:.0f} MB, with the files that it maps.")
    document = json.loads(report.read_text())
    calls = sum(api.get("calls", 0) for api in document.get("apis", []))
    tests = document.get("programs") or document.get("mutants") or calls
    print(f"{len(document['findings'])} findings from {tests:,} calls, programs or mutants.")


if __name__ == "__main__":
    main()
