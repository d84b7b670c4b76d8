"""TensorFlow and JAX, where this interpreter holds them. CI installs both."""

import importlib.util

import pytest
from conftest import AS_REPORTED


def needs(package):
    return pytest.mark.skipif(
        importlib.util.find_spec(package) is None, reason=f"{package} is not installed"
    )


@needs("tensorflow")
def test_tensorflow_functions_and_raw_operators_get_valid_calls(hound):
    apis = ("tf.math.cumsum", "tf.raw_ops.BiasAdd")
    report = hound.json("fuzz", *apis, "--calls", 2000, "--invalid-share", 0, status=AS_REPORTED)
    assert sorted(api["name"] for api in report["apis"]) == list(apis)
    for api in report["apis"]:
        assert api["valid_calls"] >= 0.9 * api["calls"] > 0
    (overload,) = hound.json("rules", apis[1], status=0)["overloads"]
    assert overload["signature"].startswith("tf.raw_ops.BiasAdd(*, value: tensor, bias: tensor, ")


@needs("tensorflow")
def test_tensorflow_apis_that_reach_outside_are_left_out(hound):
    apis = ("tf.io.gfile.rmtree", "tf.raw_ops.WriteFile", "tf.raw_ops.Abort")
    message = hound.run("fuzz", *apis, status=2).stderr
    assert message.count("--allow-side-effects") == len(apis)


@needs("jax")
def test_jax_runs_calls_from_a_rule_file(hound):
    (hound.folder / "r").write_text(
        "api jax.numpy.add(x: tensor, y: tensor)\nrequire broadcastable(shape(x), shape(y))\n"
    )
    flags = ("--rules", "r", "--calls", 40, "--invalid-share", 0)
    (api,) = hound.json("fuzz", "jax.numpy.add", *flags, status=0)["apis"]
    assert api["valid_calls"] >= 36


@needs("tensorflow")
def test_tensorflow_short_of_memory_is_not_taken_to_hang(hound):
    (hound.folder / "greedy.py").write_text(
        "import tensorflow as tf\ndef fill(n: int): return tf.fill([2**40 if n == 2 else 1], 1.0)\n"
    )
    flags = ("--calls", 200, "--oracles", "crash", "--no-coverage", "--import", "tensorflow")
    (api,) = hound.json("fuzz", "greedy.fill", *flags, status=0)["apis"]
    assert api["calls"] > 0
    assert hound.json("findings", "--all", status=0)["findings"] == []
