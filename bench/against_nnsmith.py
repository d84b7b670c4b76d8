"""Run `programs` and NNSmith at the same time, with five calls to a program, and compare them.

The interpreter must be able to import NNSmith. For Inductor it should be Python 3.12 or later,
where following lines costs neither tool any time.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
from pathlib import Path
from typing import Any

import common

RUNNER = Path(__file__).with_name("nnsmith_runner.py")
FLAGS = {
    "inductor": ["model.type=torch", "backend.type=pt2"],
    "onnxruntime": ["model.type=onnx", "backend.type=onnxruntime"],
}


def nnsmith(options: argparse.Namespace, name: str, *flags: str) -> subprocess.Popen[bytes]:
    folder = options.keep.resolve() / name
    folder.mkdir(parents=True)
    command = [options.python, str(RUNNER.resolve()), *FLAGS[options.compiler], *flags]
    command += ["fuzz.root=bugs", f"fuzz.seed={int(options.seed) + 1}", "mgen.max_nodes=5"]
    settings = {"OMP_NUM_THREADS": "1", "TORCHINDUCTOR_COMPILE_THREADS": "1"}
    settings["ORT_DISABLE_TELEMETRY"] = "1"
    environment = {**os.environ, **settings, "TORCHINDUCTOR_CACHE_DIR": str(folder / "cache")}
    with (folder / "log").open("w") as log:
        return subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)


def lines_of_inductor(coverage: Path) -> int:
    files = json.loads(coverage.read_text())["python"]
    return sum(len(each["lines"]) for each in files if "/_inductor/" in each["file"])


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("keep", type=Path, help="a new folder for both tools' results")
    parser.add_argument("compiler", choices=FLAGS)
    parser.add_argument("--seconds", type=int, default=300)
    options = parser.parse_args()
    # NNSmith first tries each operator with each dtype, once for good. That is not timed.
    quick = ["backend.type=pt2 backend@eager"] if options.compiler == "inductor" else []
    if nnsmith(options, "preparation", "fuzz.time=0", *quick).wait() != 0:
        raise SystemExit(f"NNSmith does not start; see {options.keep}/preparation/log")

    flags = ["--compiler", options.compiler, "--length", "5", "--time", f"{options.seconds}s"]
    coverage = options.keep / "coverage.json"
    flags += ["--coverage", str(coverage)] if options.compiler == "inductor" else []
    with nnsmith(options, "nnsmith", f"fuzz.time={options.seconds}"):
        ours: Any = common.run(options, options.keep / "tensorhound", "programs", *flags)
    log = (options.keep / "nnsmith/log").read_text()
    programs, reports = (
        re.findall(rf"Total (\d+) {what}", log)[0] for what in ("testcases", "bugs")
    )
    print(f"NNSmith: {programs} programs, {reports} reports, in {options.keep}/nnsmith/bugs")
    print(f"tensorhound: {ours['programs']} programs, {len(ours['findings'])} findings")
    for finding in ours["findings"]:
        print(f"    {finding['id']} {finding['title'][:160]}")
    if options.compiler == "inductor":
        theirs = lines_of_inductor(options.keep / "nnsmith/coverage.json")
        print(f"Lines of Inductor: NNSmith {theirs}, tensorhound {lines_of_inductor(coverage)}")


if __name__ == "__main__":
    main()
