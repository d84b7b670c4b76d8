"""Hands the engine's tasks to a Ray cluster.

src/campaign/cluster/ray_driver.h describes the exchange. This is run by path, in any interpreter
that holds Ray.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any, Callable

DATABASE = "workspace.db"
ENGINE = 3
RETRIES = 3
SHORTEST_SECONDS = 15
SECONDS_TO_ADD_A_NODE = 600
SECONDS_BETWEEN_LOOKS = 0.5
MOST_SECONDS_BETWEEN_COPIES = 30


class Inbox:
    """Holds the latest copy of each running task's database, until the driver takes it."""

    def __init__(self) -> None:
        self._copies: dict[str, bytes] = {}

    def put(self, workspace: str, database: bytes) -> None:
        self._copies[workspace] = database

    def take(self) -> dict[str, bytes]:
        copies, self._copies = self._copies, {}
        return copies


def copy_of(folder: str) -> bytes:
    """It is whole even while the task writes, or after it was killed."""
    copy = Path(folder, f"copy-{threading.get_ident()}.db")
    source, target = sqlite3.connect(Path(folder, DATABASE)), sqlite3.connect(copy)
    with contextlib.closing(source), contextlib.closing(target):
        source.backup(target)
    return copy.read_bytes()


def send_copies(folder: str, send: Callable[[bytes], object], ended: threading.Event) -> None:
    """At once when a finding changes, since Ray ends the tasks of a run that is killed."""
    sent, due = None, time.monotonic() + MOST_SECONDS_BETWEEN_COPIES
    while not ended.wait(SECONDS_BETWEEN_LOOKS):
        with contextlib.suppress(sqlite3.Error, OSError):
            with contextlib.closing(sqlite3.connect(Path(folder, DATABASE))) as connection:
                findings = connection.execute("SELECT id, state FROM findings").fetchall()
            if findings != sent or time.monotonic() > due:
                send(copy_of(folder))
                sent, due = findings, time.monotonic() + MOST_SECONDS_BETWEEN_COPIES


def store(workspace: str, database: bytes) -> None:
    draft = Path(workspace, DATABASE + ".new")
    draft.write_bytes(database)
    draft.replace(Path(workspace, DATABASE))


def run_task(task: dict[str, Any], database: bytes, inbox: Any) -> dict[str, Any]:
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
        is_over = threading.Event()
        send = functools.partial(inbox.put.remote, task["workspace"])
        sender = threading.Thread(target=send_copies, args=(folder, send, is_over), daemon=True)
        sender.start()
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
        is_over.set()
        sender.join()
        return {**result, "database": copy_of(folder)}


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

    inbox = ray.remote(num_cpus=0, max_restarts=-1)(Inbox).remote()

    def store_copies(running: dict[Any, Any]) -> None:
        with contextlib.suppress(ray.exceptions.RayError):  # its node may be lost
            copies = ray.get(inbox.take.remote(), timeout=MOST_SECONDS_BETWEEN_COPIES)
            for _, task in running.values():
                if task["workspace"] in copies:
                    store(task["workspace"], copies[task["workspace"]])

    count_cores()
    for line in socket.socket(fileno=os.dup(ENGINE)).makefile():
        running = {
            remote.remote(task, Path(task["workspace"], DATABASE).read_bytes(), inbox): (
                index,
                task,
            )
            for index, task in enumerate(json.loads(line))
        }
        while running:
            done, _ = ray.wait(list(running), timeout=SECONDS_BETWEEN_LOOKS)
            if not done:
                store_copies(running)
                continue
            index, task = running.pop(done[0])
            try:
                result = ray.get(done[0])
            except ray.exceptions.RayError as error:
                result = {"errors": str(error)}
            if "database" in result:
                store(task["workspace"], result.pop("database"))
            print(json.dumps({**result, "task": index}), file=engine, flush=True)
        count_cores()


if __name__ == "__main__":
    with os.fdopen(os.dup(ENGINE), "w") as replies:
        try:
            serve(sys.argv[1], sys.argv[2], replies)
        except Exception as failure:
            print(json.dumps({"error": f"{type(failure).__name__}: {failure}"}), file=replies)
