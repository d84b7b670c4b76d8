"""Hands the engine's tasks to a Ray cluster.

src/campaign/cluster/ray_driver.h describes the exchange. This is run by path, in any interpreter
that holds Ray.
"""

from __future__ import annotations

import contextlib
import ctypes
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

DATABASE = "workspace.db"
ENGINE = 3
RETRIES = 3
SHORTEST_SECONDS = 15
SECONDS_TO_ADD_A_NODE = 600


def run_task(task: dict[str, Any], database: bytes) -> dict[str, Any]:
    """Runs on a node."""

    def end_with_parent() -> None:
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG

    seconds = task["until"] - time.time()
    if task["is_spare"] and seconds < SHORTEST_SECONDS:
        return {"too_late": True}
    program = shutil.which(task["program"]) or shutil.which("tensorhound")
    if program is None:
        return {"errors": "tensorhound is not on PATH there. Install it on each node."}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, DATABASE).write_bytes(database)
        command = [program, *task["arguments"], "--workspace", folder, "--config", os.devnull]
        seconds = max(SHORTEST_SECONDS, seconds)  # a task that runs again gets what is left
        if os.path.isfile(task["python"]):  # Ray may have been started with another PATH
            command += ["--python", task["python"]]
        given = {"TENSORHOUND_LLM_KEY": task["llm_key"]} if task["llm_key"] else {}
        if task["python_path"]:
            paths = (task["python_path"], os.environ.get("PYTHONPATH"))
            given["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        try:
            ended = subprocess.run(
                [*command, "--time", f"{seconds:.1f}s"] if task["until"] else command,
                cwd=task["folder"] if os.path.isdir(task["folder"]) else folder,
                env={**os.environ, **given},
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                preexec_fn=end_with_parent,
                timeout=seconds + task["grace"] if task["until"] else None,
                check=False,
            )
            result = {"output": ended.stdout, "errors": ended.stderr[-2000:]}
        except subprocess.TimeoutExpired:
            result = {"errors": f"it was ended {task['grace']:.0f} s past its time"}
        # A task that was killed leaves its last changes in a log beside the database.
        with contextlib.closing(sqlite3.connect(Path(folder, DATABASE))) as connection:
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return {**result, "database": Path(folder, DATABASE).read_bytes()}


def serve(address: str, accelerator: str, engine: Any) -> None:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    ray.init(address, log_to_driver=False, logging_level="error")
    kinds = ["CPU", accelerator] if accelerator else ["CPU"]
    needs = {
        "num_cpus": 1,
        "num_gpus": int(accelerator == "GPU"),
        "resources": {kind: 1 for kind in kinds if kind not in ("CPU", "GPU")},
    }
    remote = ray.remote(max_retries=RETRIES, **needs)(run_task)
    if accelerator and not ray.cluster_resources().get(accelerator):
        # Only live nodes are listed. A task that waits is what makes an autoscaler start one.
        print(json.dumps({"waits_for": accelerator}), file=engine, flush=True)
        probe = ray.remote(**needs)(lambda: None).remote()
        if not ray.wait([probe], timeout=SECONDS_TO_ADD_A_NODE)[0]:
            raise RuntimeError(f"it has no {accelerator}")

    def count_cores() -> None:
        cores = sum(
            int(min(node["Resources"].get(kind, 0) for kind in kinds))
            for node in ray.nodes()
            if node["Alive"]
        )
        print(json.dumps({"cores": cores}), file=engine, flush=True)

    count_cores()
    for line in socket.socket(fileno=os.dup(ENGINE)).makefile():
        running = {
            remote.remote(task, Path(task["workspace"], DATABASE).read_bytes()): (index, task)
            for index, task in enumerate(json.loads(line))
        }
        while running:
            (done,), _ = ray.wait(list(running))
            index, task = running.pop(done)
            try:
                result = ray.get(done)
            except ray.exceptions.RayError as error:
                result = {"errors": str(error)}
            if "database" in result:
                Path(task["workspace"], DATABASE).write_bytes(result.pop("database"))
            print(json.dumps({**result, "task": index}), file=engine, flush=True)
        count_cores()


if __name__ == "__main__":
    with os.fdopen(os.dup(ENGINE), "w") as replies:
        try:
            serve(sys.argv[1], sys.argv[2], replies)
        except Exception as failure:
            print(json.dumps({"error": f"{type(failure).__name__}: {failure}"}), file=replies)
