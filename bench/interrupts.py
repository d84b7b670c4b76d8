"""Press Ctrl-C at random moments of a hunt, and time how long it takes to end."""

from __future__ import annotations

import json
import random
import signal
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import common


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("targets", nargs="+")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--latest", type=float, default=40, help="seconds before it, at most")
    options = parser.parse_args()
    moments = random.Random(options.seed)
    delays, summaries = [], 0
    for _ in range(options.runs):
        with tempfile.TemporaryDirectory() as folder:
            command = common.command(options, Path(folder), "fuzz", *options.targets)
            with subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            ) as engine:
                time.sleep(moments.uniform(0, options.latest))
                pressed = time.monotonic()
                engine.send_signal(signal.SIGINT)
                output = engine.communicate()[0]
                delays.append(time.monotonic() - pressed)
            summaries += bool(output) and json.loads(output)["interrupted"]
    print(f"Median {statistics.median(delays):.2f} s, at most {max(delays):.2f} s.")
    print(f"{summaries} of {options.runs} runs had begun testing, and printed their summary.")


if __name__ == "__main__":
    main()
