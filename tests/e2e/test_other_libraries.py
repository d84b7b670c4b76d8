"""TensorFlow and JAX, where this interpreter holds them. CI installs both."""

import importlib.util
from pathlib import Path

import pytest
from conftest import ROOT


def needs(package):
    return pytest.mark.skipif(
        importlib.util.find_spec(package) is None, reason=f"{package} is not installed"
    )


@needs("tensorflow")
def test_tensorflow_functions_and_raw_operators_get_valid_calls(hound):
    apis = ("tf.math.cumsum", "tf.raw_ops.BiasAdd")
    flags = ("--calls", 2000, "--invalid-share", 0, "--oracles", "crash,precision", "--jobs", 1)
    report = hound.json("fuzz", *apis, *flags, "--dtypes", "float32,int32", status=0)
    assert sorted(api["name"] for api in report["apis"]) == list(apis)
    for api in report["apis"]:
        assert api["valid_calls"] >= 0.9 * api["calls"] > 0
    (overload,) = hound.json("rules", apis[1], status=0)["overloads"]
    assert overload["signature"].startswith("tf.raw_ops.BiasAdd(*, value: tensor, bias: tensor, ")


@needs("tensorflow")
def test_tensorflow_apis_that_reach_outside_are_left_out(hound):
    apis = ("tf.io.gfile.rmtree", "tf.raw_ops.WriteFile", "tf.raw_ops.Abort", "tf.raw_ops.MapPeek")
    message = hound.run("fuzz", *apis, "--jobs", 1, "--no-coverage", status=2).stderr
    assert message.count("--allow-side-effects") == len(apis)


@needs("tensorflow")
def test_an_operator_on_a_reference_variable_runs_in_a_graph_and_so_does_its_script(hound):
    hound.write(
        "armed.py",
        "import functools, os, tensorflow as tf\n"
        "real = tf.raw_ops.AssignAdd\n"
        "@functools.wraps(real)\n"
        "def armed(**inputs):\n"
        "    return os.abort() if len(real(**inputs).shape) == 2 else real(**inputs)\n"
        "tf.raw_ops.AssignAdd = armed\n",
    )
    flags = ("--import", "armed", "--calls", 100, "--learn-time", "3s", "--oracles", "crash")
    report = hound.json("fuzz", "tf.raw_ops.AssignAdd", *flags, "--no-coverage", status=1)
    assert report["apis"][0]["valid_calls"] > 10
    script = Path(report["findings"][0]["reproducer"]).read_text()
    assert 'in_graph(tf.raw_ops.AssignAdd, "ref")(' in script


@needs("jax")
def test_jax_runs_calls_from_a_rule_file(hound):
    (hound.folder / "r").write_text(
        "api jax.numpy.add(x: tensor, y: tensor)\nrequire broadcastable(shape(x), shape(y))\n"
    )
    flags = ("--rules", "r", "--calls", 40, "--invalid-share", 0)
    (api,) = hound.json("fuzz", "jax.numpy.add", *flags, status=0)["apis"]
    assert api["valid_calls"] >= 36


@needs("jax")
def test_jaxs_dry_run_refuses_what_a_real_call_does(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "python")
    import jax
    from tensorhound.worker.libs.jax.adapter import create

    def error_of(function, *arguments):
        try:
            function(*arguments)
        except Exception as error:
            return type(error)
        return None

    matrix, row = jax.numpy.eye(2), jax.numpy.ones(3)
    cases = [
        (jax.lax.add, (row, row), None),
        (jax.lax.add, (row, row[:2]), TypeError),
        (jax.lax.linalg.cholesky, (matrix,), None),
        # Only lowering finds that LAPACK lacks this dtype.
        (jax.lax.linalg.cholesky, (matrix.astype("float16"),), NotImplementedError),
        # Its result's size depends on the values, so it cannot be traced.
        (jax.numpy.unique, (row,), None),
    ]
    for function, arguments, error in cases * 2:
        assert error_of(function, *arguments) is error
        assert error_of(create().dry_run_of(function), *arguments) is error


@needs("tensorflow")
def test_tensorflow_short_of_memory_is_not_taken_to_hang(hound):
    (hound.folder / "greedy.py").write_text(
        "import tensorflow as tf\ndef fill(n: int): return tf.fill([2**40 if n == 2 else 1], 1.0)\n"
    )
    flags = ("--calls", 200, "--oracles", "crash", "--no-coverage", "--import", "tensorflow")
    (api,) = hound.json("fuzz", "greedy.fill", *flags, status=0)["apis"]
    assert api["calls"] > 0
    assert hound.json("findings", "--all", status=0)["findings"] == []


@needs("jax")
@pytest.mark.slow
def test_a_module_that_makes_an_array_of_jax_on_import_is_not_forked(hound):
    hound.write(
        "early.py",
        "import os, jax\n"
        "BIAS, IMPORTER = jax.numpy.ones(3) + 1, os.getpid()\n"
        "def shift(x: jax.Array):\n"
        "    assert os.getpid() == IMPORTER\n"
        "    return os.abort() if x.shape == (3,) else x + BIAS\n",
    )
    hound.write("r", "api early.shift(x: tensor)\nrequire rank(x) == 1 and numel(x) in [1, 3]\n")
    flags = ("--rules", "r", "--dtypes", "float32", "--invalid-share", 0, "--oracles", "crash")
    report = hound.json("fuzz", "early.shift", *flags, "--calls", 10, "--fail-fast", status=1)
    assert [(x["symptom"], x["state"]) for x in report["findings"]] == [("SIGABRT", "confirmed")]


@needs("onnxruntime")
def test_onnx_runtime_is_imported_without_telemetry_in_workers_and_scripts(hound):
    del hound.environment["ORT_DISABLE_TELEMETRY"]
    hound.write(
        "site/sitecustomize.py",
        "import os, sys\n"
        "def watch(event, details):\n"
        "    if event == 'import' and details[0].startswith('onnxruntime.'):\n"
        "        os.environ.get('ORT_DISABLE_TELEMETRY') == '1' or os._exit(99)\n"
        "sys.addaudithook(watch)\n",
    )
    hound.environment["PYTHONPATH"] += f":{hound.folder / 'site'}"
    flags = ("--compiler", "onnxruntime", "--import", "faulty_runtime", "--calls", 20, "--jobs", 1)
    (finding, *_) = hound.json("programs", "Tanh", *flags, "--no-coverage", status=1)["findings"]
    assert hound.plain_python(finding["reproducer"]).returncode == 1
    for script in (ROOT / "docs/bugs/onnxruntime").glob("*.py"):
        assert hound.plain_python(script).returncode != 99


@needs("onnxruntime")
def test_memory_that_onnx_runtime_cannot_get_is_no_error_of_the_program(hound):
    flags = ("--compiler", "onnxruntime", "--import", "starved_runtime", "--calls", 20, "--jobs", 1)
    run = hound.run("programs", "Tanh", *flags, "--no-coverage", status=2)  # nothing was compared
    assert "Inconclusive: out of memory" in run.stdout
