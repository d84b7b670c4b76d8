"""Run `fuzz --since` on harmless commits of a package, and on regressions planted in others.

A row with a file has `old` replaced by `new` there, on top of its commit, and must fail.
"""

from __future__ import annotations

import csv
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import common


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("changes", type=Path)
    parser.add_argument("clone", help="is copied, and left as it is")
    parser.add_argument("targets", nargs="+")
    parser.add_argument("--time", default="60s")
    options = parser.parse_args()
    with options.changes.open() as file:
        changes = list(csv.DictReader(file, delimiter="\t"))
    right = 0
    for change in changes:
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["git", "clone", "-qn", options.clone, folder], check=True)
            subprocess.run(["git", "checkout", "-q", change["commit"]], cwd=folder, check=True)
            if is_planted := bool(change["file"]):
                path = Path(folder, change["file"])
                path.write_text(path.read_text().replace(change["old"], change["new"], 1))
            flags = ("--since", "HEAD" if is_planted else "HEAD~", "--time", options.time)
            started = time.monotonic()
            ended = subprocess.run(
                common.command(options, Path(folder, "kept"), "fuzz", *options.targets, *flags),
                cwd=folder,
                env={**os.environ, "PYTHONPATH": folder},
                capture_output=True,
                text=True,
                check=False,
            )
        right += ended.returncode == is_planted
        report = json.loads(ended.stdout or "{}")
        new = [each for each in report.get("findings", []) if each["fails"]]
        print(
            f"{change['file'] or change['commit']}: status {ended.returncode}",
            f"in {time.monotonic() - started:.0f} s",
            *(f"\n  {each['call']}: {each['title']}. {each['reason']}" for each in new),
            *(f"\n  {x['target']}: {x['cause']}" for x in report.get("gaps", []) if x["fails"]),
            "" if report else ended.stderr,
            flush=True,
        )
    print(f"{right} of {len(changes)} verdicts are right.")


if __name__ == "__main__":
    main()
