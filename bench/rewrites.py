"""Fuzz each rewrite of tests/targets/rewrites.py, honest or faulty, against its reference."""

from __future__ import annotations

import importlib
import os
import sys
import tempfile
from pathlib import Path

import common

TARGETS = Path(__file__).resolve().parents[1] / "tests/targets"


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("pairs", nargs="*", help="all by default")
    parser.add_argument("--time", default="20s", help="for each function")
    options = parser.parse_args()
    os.environ["PYTHONPATH"] = str(TARGETS)
    sys.path.insert(0, str(TARGETS))
    pairs = options.pairs or importlib.import_module("rewrites").PAIRS
    accused = {"honest": 0, "faulty": 0}
    for pair in pairs:
        for side in accused:
            flags = ("--reference", f"rewrites:{pair}", "--oracles", "reference", "--no-coverage")
            with tempfile.TemporaryDirectory() as folder:
                target = f"rewrites.{pair}_{side}"
                report = common.run(
                    options, Path(folder), "fuzz", target, "--time", options.time, *flags
                )
            findings = report["findings"]
            accused[side] += bool(findings)
            compared = report["apis"][0]["comparisons"].get("reference", 0)
            print(f"{pair} {side}: {compared} comparisons, {len(findings)} findings", flush=True)
            for finding in findings:
                print(f"    {finding['severity']}, {finding['got'][:30]}: {finding['reason']}")
    print(f"Of {len(pairs)} pairs, {accused['faulty']} faults are caught,", end=" ")
    print(f"and {accused['honest']} honest rewrites are accused.")


if __name__ == "__main__":
    main()
