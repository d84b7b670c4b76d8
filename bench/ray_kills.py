"""Kill a hunt on Ray's local cluster again and again, resume it, and count what was lost."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import common

os.environ["RAY_USAGE_STATS_ENABLED"] = os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"

QUERIES = {
    "findings": "SELECT fingerprint FROM findings WHERE state = 'confirmed'",
    "APIs with rules": "SELECT api FROM rules",
}


def held_in(databases: list[Path]) -> dict[str, set[Any]]:
    held: dict[str, set[Any]] = {name: set() for name in QUERIES}
    for path in databases:
        with contextlib.suppress(sqlite3.Error), contextlib.closing(
            sqlite3.connect(path)
        ) as opened:
            for name, query in QUERIES.items():
                held[name].update(opened.execute(query))
    return held


def main() -> None:
    from ray.cluster_utils import Cluster

    parser = common.argument_parser(__doc__)
    parser.add_argument("targets", nargs="+")
    parser.add_argument("--minutes", type=float, default=180)
    parser.add_argument("--kills", type=int, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TMPDIR"] = folder  # so that the tasks' own workspaces can be found
        cluster = Cluster()
        cluster.add_node(num_cpus=2, node_ip_address="127.0.0.1", include_dashboard=False)
        workspace = Path(folder, "kept/workspace")
        hunt = common.command(
            options, workspace, "fuzz", *options.targets, "--ray", cluster.address
        )
        stretch, lost = 60 * options.minutes / options.kills, dict.fromkeys(QUERIES, 0)
        for _ in range(options.kills):
            with subprocess.Popen([*hunt, "--time", "3h"]) as engine:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    sys.exit(f"The hunt has ended by itself, with status {engine.wait(stretch)}.")
                had = held_in([workspace / "workspace.db", *Path(folder).glob("*/workspace.db")])
                engine.kill()
            kept = held_in(list(workspace.rglob("workspace.db")))
            for name in QUERIES:
                lost[name] += len(had[name] - kept[name])
        subprocess.run([*hunt, "--time", "20s"], capture_output=True, check=False)
        cluster.shutdown()
        merged = held_in([workspace / "workspace.db"])
        for name in QUERIES:
            unmerged = len(kept[name] - merged[name])
            print(f"{name}: {len(merged[name])} in the end; {lost[name] + unmerged} lost")
        print(f"{len(list(workspace.glob('tasks-*')))} folders of tasks are left.")


if __name__ == "__main__":
    main()
