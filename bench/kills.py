"""Kill hunts at random moments. No announced finding may be lost, and no process left."""

from __future__ import annotations

import contextlib
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

import common


def survivors(mark: str) -> int:
    count = 0
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            count += mark.encode() in environment.read_bytes()
    return count


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("targets", nargs="+")
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--latest", type=float, default=3, help="seconds before the kill, at most")
    options = parser.parse_args()
    moments = random.Random(options.seed)
    announced = lost = left = 0
    for _ in range(options.runs):
        with tempfile.TemporaryDirectory() as folder:
            command = common.command(options, Path(folder), "fuzz", *options.targets)
            environment = {**os.environ, "TMPDIR": folder}
            with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE) as engine:
                time.sleep(moments.uniform(0, options.latest))
                engine.kill()
                lines = [line.split() for line in engine.communicate()[1].decode().splitlines()]
            ids = {words[1] for words in lines if words[0] in ("saved", "confirmed")}
            stored = common.run(options, Path(folder), "findings", "--all")["findings"]
            announced += len(ids)
            lost += len(ids - {finding["id"] for finding in stored})
            give_up = time.monotonic() + 2
            while survivors(f"TMPDIR={folder}") and time.monotonic() < give_up:
                time.sleep(0.05)
            left += survivors(f"TMPDIR={folder}")
    print(
        f"{options.runs} runs announced {announced} findings; {lost} lost, {left} processes left."
    )


if __name__ == "__main__":
    main()
