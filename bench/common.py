"""What the benchmark scripts share."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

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
    if result.returncode > 1:
        sys.exit(result.stderr)
    return json.loads(result.stdout)
