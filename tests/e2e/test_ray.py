"""A real cluster of two nodes on loopback, each with one core."""

import importlib.util
import json
import os
import runpy
import socket
import subprocess
import sys
import threading
import time
import unittest.mock

import pytest
from conftest import ROOT
from test_llm import CALL, KEY, ScriptedServer, answer

ray = pytest.importorskip("ray", reason="ray is not installed")

APIS = ("planted_ops.pool_alias", "planted_ops.checked", "planted_ops.sound")
NODE = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 100 << 20}
# Ray would otherwise put the machine's outer address in place of 127.0.0.1.
ON_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@pytest.fixture(scope="module")
def cluster(module_hound):
    from ray.cluster_utils import Cluster

    settings = {"RAY_USAGE_STATS_ENABLED": "0", **ON_LOOPBACK}
    settings.update(RAY_health_check_period_ms="500", RAY_health_check_failure_threshold="10")
    module_hound.environment.update(settings)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in module_hound.environment.items():
            if value != os.environ.get(name):
                patch.setenv(name, value)
        nodes = Cluster()
        nodes.add_node(include_dashboard=False, **NODE)
        nodes.second = nodes.add_node(**NODE)
    yield nodes
    nodes.shutdown()


def test_learning_and_models_come_back_from_the_nodes(module_hound, cluster):
    flags = ("--ray", cluster.address, "--workspace", "learned")
    report = module_hound.json("learn", *APIS, *flags, status=0)
    assert (report["cluster"]["tasks"], len(report["apis"])) == (2, 3)
    briefly = ("--calls", 9, "--oracles", "crash")
    (api,) = module_hound.json("fuzz", APIS[2], *briefly, *flags[2:], status=0)["apis"]
    assert api["learning"]["source"] == "workspace"
    models = ("textcnn", "unet", "--mutants", 2, "--modes", "eager")
    assert module_hound.json("models", *models, *flags, status=0)["mutants"] == 4


def test_programs_are_counted_across_the_nodes(module_hound, cluster):
    pytest.importorskip("onnxruntime", reason="onnxruntime is not installed")
    flags = ("--ray", cluster.address, "--workspace", "compiled", "--compiler", "onnxruntime")
    report = module_hound.json("programs", "Relu", "--calls", 60, *flags, status=0)
    (relu,) = [api for api in report["apis"] if api["name"] == "Relu"]
    assert report["cluster"]["tasks"] == 2
    assert report["programs"] >= report["compiled"] >= relu["compiled"] > 5


def test_the_key_of_the_language_model_reaches_the_nodes(hound, cluster):
    hound.environment.update(ON_LOOPBACK, TENSORHOUND_LLM_KEY=KEY)
    with ScriptedServer() as server:
        server.rule = lambda *_: answer(CALL)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hound.json("learn", "known_rules.unlock", "--ray", cluster.address, *server.flags, status=0)
        server.shutdown()
    assert {request["key"] for request in server.requests} == {f"Bearer {KEY}"}


@pytest.mark.skipif(not importlib.util.find_spec("grpc"), reason="ray[client] is not installed")
def test_a_cluster_is_reached_through_its_client_server(hound, cluster):
    hound.environment.update(ON_LOOPBACK)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "ray.util.client.server", "--address", cluster.address]
    command += ["--host", "127.0.0.1", "--port", str(port), "--mode", "legacy"]
    with subprocess.Popen(command, env=hound.environment) as server:
        try:
            report = hound.json("learn", APIS[2], "--ray", f"ray://127.0.0.1:{port}", status=0)
        finally:
            server.kill()
    assert report["apis"][0]["learning"]["rules"] > 0


def test_the_nodes_search_the_same_folders_for_modules(hound, cluster):
    hound.write("src/mine.py", "def op(n: int):\n    return n\n")
    hound.environment.update(ON_LOOPBACK, PYTHONPATH="src")
    report = hound.json("fuzz", "mine.op", "--calls", 20, "--ray", cluster.address, status=0)
    assert report["apis"][0]["calls"] == 20


def test_a_node_with_other_code_is_refused(hound, cluster):
    hound.write("here/mine.py", "def op(n: int):\n    return n\n")
    hound.write("there/mine.py", "def op(n: int):\n    return -n\n")
    # Only this side has the variable, so one path gives two installs.
    python = hound.write(
        "python",
        f'#!/bin/sh\nPYTHONPATH={hound.folder}/${{SIDE:-there}} exec {sys.executable} "$@"\n',
    )
    python.chmod(0o755)
    hound.environment.update(ON_LOOPBACK, SIDE="here")
    flags = ("--python", python, "--calls", 20, "--ray", cluster.address)
    assert "another version of mine" in hound.run("fuzz", "mine.op", *flags, status=2).stderr


def test_a_device_is_not_named_by_its_number(hound):
    flags = ("--device", "cuda:1", "--ray", "127.0.0.1:0")
    assert "Write cuda for cuda:1" in hound.run("fuzz", APIS[2], *flags, status=2).stderr


def test_tasks_wait_for_a_node_with_the_accelerator(module_hound, cluster):
    flags = ("--device", "npu", "--calls", 9, "--ray", cluster.address, "--workspace", "waiting")
    with module_hound.start("fuzz", APIS[2], *flags) as engine:
        assert engine.stderr.readline().startswith("no node has any NPU yet")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(os, "environ", module_hound.environment)
            node = cluster.add_node(**{**NODE, "num_cpus": 2}, resources={"NPU": 1})
        _, errors = engine.communicate(timeout=300)
    cluster.remove_node(node)
    assert errors.startswith("the cluster has 1 core\n")


def test_a_task_that_is_far_past_its_time_is_ended(hound):
    program = hound.write("stuck", "#!/bin/sh\nexec sleep 600\n")
    program.chmod(0o755)
    driver = runpy.run_path(ROOT / "python/tensorhound/ray_driver.py")
    task = {
        "program": str(program),
        "arguments": [],
        "folder": "",
        "llm_key": "",
        "python": "",
        "python_path": "",
        "is_spare": False,
        "workspace": "",
    }
    task.update(until=time.time(), grace=1 - driver["SHORTEST_SECONDS"])
    assert "past its time" in driver["run_task"](task, b"", unittest.mock.Mock())["errors"]


def test_a_hunt_outlives_a_node_and_merges_without_duplicates(module_hound, cluster):
    targets = (
        *APIS,
        "planted_ops.pool",
    )  # it goes to the other task, and has the bug of pool_alias
    flags = ("--ray", cluster.address, "--time", "12s", "--json")
    with module_hound.start("fuzz", *targets, *flags) as engine:
        assert engine.stderr.readline() == "the cluster has 2 cores\n"
        time.sleep(5)
        cluster.remove_node(cluster.second, allow_graceful=False)
        output, errors = engine.communicate(timeout=300)
    assert engine.returncode == 1, errors
    report = json.loads(output)
    assert report["cluster"]["failures"] == []
    assert sorted(api["name"] for api in report["apis"] if api["calls"] > 0) == sorted(targets)
    stored = module_hound.json("findings", status=1)["findings"]
    assert sorted(each["kind"] for each in stored) == ["assert", "crash"]
    assert stored == report["findings"]


@pytest.mark.slow
def test_a_node_that_joins_midway_gets_a_task(module_hound, cluster):
    flags = ("--ray", cluster.address, "--time", "35s", "--workspace", "growing", "--json")
    with module_hound.start("fuzz", APIS[2], "--oracles", "crash", *flags) as engine:
        cores = int(engine.stderr.readline().split()[3])
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(os, "environ", module_hound.environment)
            cluster.add_node(**NODE)
        output, errors = engine.communicate(timeout=300)
    assert engine.returncode == 0, errors
    grown = json.loads(output)["cluster"]
    assert (grown["cores"], grown["tasks"]) == (cores + 1, cores + 1)


def test_the_next_run_takes_up_what_the_tasks_of_a_killed_one_had_found(hound, cluster):
    hound.environment.update(ON_LOOPBACK)
    flags = ("--ray", cluster.address, "--oracles", "crash")

    def has_a_copy():
        for path in hound.folder.glob(".tensorhound/tasks-*/*/workspace.db"):
            if b"SIGSEGV" in path.read_bytes():
                return True
        return False

    with hound.start("fuzz", APIS[0], "--time", "5m", *flags) as process:
        give_up = time.monotonic() + 120
        while not has_a_copy() and time.monotonic() < give_up:
            time.sleep(0.2)
        process.kill()
    hound.run("fuzz", APIS[2], "--calls", 10, *flags, status=0)
    findings = hound.json("findings", status=(1, 2))["findings"]
    assert APIS[0] in {each["api"] for each in findings}
    assert not list(hound.folder.glob(".tensorhound/tasks-*"))
