"""A real cluster of two nodes on loopback, each with one core."""

import json
import os
import time

import pytest

ray = pytest.importorskip("ray", reason="ray is not installed")

APIS = ("planted_ops.pool_alias", "planted_ops.checked", "planted_ops.sound")


@pytest.fixture(scope="module")
def cluster(module_hound):
    from ray.cluster_utils import Cluster

    settings = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    settings.update(RAY_health_check_period_ms="500", RAY_health_check_failure_threshold="10")
    module_hound.environment.update(settings)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in module_hound.environment.items():
            if value != os.environ.get(name):
                patch.setenv(name, value)
        nodes = Cluster()
        node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 100 << 20}
        nodes.add_node(include_dashboard=False, **node)
        nodes.second = nodes.add_node(**node)
    yield nodes
    nodes.shutdown()


def test_learning_and_models_come_back_from_the_nodes(module_hound, cluster):
    flags = ("--ray", cluster.address, "--workspace", "learned")
    report = module_hound.json("learn", *APIS, *flags, status=0)
    assert (report["cluster"]["tasks"], len(report["apis"])) == (2, 3)
    (api,) = module_hound.json("fuzz", APIS[2], "--calls", 9, *flags[2:], status=0)["apis"]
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
