"""A side that did not really run, on its compiler or on its device, is no comparison."""

import json
import subprocess
import sys

import pytest
from conftest import ROOT
from test_other_libraries import needs


def in_worker_code(hound, source, **variables):
    """What this source prints, in an interpreter of its own that can import the worker."""
    paths = f"{ROOT / 'python'}:{ROOT / 'tests/targets'}"
    environment = {**hound.environment, **variables, "PYTHONPATH": paths}
    command = [sys.executable, "-c", source]
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stderr
    return run.stdout.split()


@pytest.mark.parametrize(
    ("package", "switch"),
    [
        ("torch", "import os; os.environ['TORCHDYNAMO_DISABLE'] = '1'"),
        ("torch", "import os; os.environ['CXX'] = '/nowhere/g++'"),
        pytest.param("jax", "jax.config.update('jax_disable_jit', True)", marks=needs("jax")),
        pytest.param(
            "tensorflow", "tensorflow.config.run_functions_eagerly(True)", marks=needs("tensorflow")
        ),
    ],
)
def test_a_compiler_that_does_not_run_gives_no_comparison(hound, package, switch):
    hound.write("own.py", f"import {package}\n{switch}\ndef double(x): return x + x\n")
    hound.write("r", "api own.double(x: tensor)\nrequire rank(x) == 1\n")
    flags = ("--rules", "r", "--import", package, "--dtypes", "float32", "--invalid-share", 0)
    flags += ("--oracles", "compile", "--calls", 60, "--no-coverage", "--jobs", 1)
    (api,) = hound.json("fuzz", "own.double", *flags, status=2)["apis"]
    assert api["valid_calls"] > 0
    assert not api["comparisons"].get("compile")


def test_a_model_is_not_compared_with_itself_while_dynamo_is_off(hound):
    hound.environment["TORCHDYNAMO_DISABLE"] = "1"
    flags = ("--modes", "compiled", "--mutants", 1, "--jobs", 1)
    assert "nothing was compiled" in hound.run("models", "textcnn", *flags, status=2).stderr


@needs("onnxruntime")
def test_a_provider_that_takes_no_node_is_not_the_device(hound):
    """Azure's provider starts, and has no kernels, so it calls on nothing outside the process."""
    flags = ("--compiler", "onnxruntime", "--device", "azure", "--calls", 5, "--no-coverage")
    errors = hound.run("programs", "Tanh", *flags, status=2).stderr
    assert "no node was placed on AzureExecutionProvider" in errors


@needs("onnxruntime")
def test_a_provider_that_takes_a_node_gives_its_results_on_every_run(hound):
    source = """import tempfile, numpy, onnx
from tensorhound.worker.libs.onnx import session_ways as ways
text = '<ir_version: 8, opset_import: ["" : 14]> m (float[1] x) => (float[1] y) { y = Neg(x) }'
folder, options = tempfile.TemporaryDirectory(), ways.options_at("all")
options.enable_profiling, options.profile_file_prefix = True, folder.name + "/profile"
session = ways.session_on("cpu", onnx.parser.parse_model(text).SerializeToString(), options)
session = ways.placed_on("CPUExecutionProvider", session, folder)
for x in (1, 2): print(session.run(None, {"x": numpy.float32([x])})[0][0])
"""
    assert in_worker_code(hound, source) == ["-1.0", "-2.0"]


@needs("tensorflow")
def test_a_graph_of_tensorflow_is_placed_on_the_device(hound):
    source = """import tensorflow as tf
(cpu,) = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
from tensorhound.worker.libs.tensorflow import ways
del tf.test.experimental.sync_devices  # as before 2.12
def add(**inputs):
    result = tf.raw_ops.AssignAdd(**inputs)
    print(result.device[-5:])
    return result
call = lambda x: ways.in_graph(add, "ref")(ref=x, value=x)
print(*(float(ways.on_device(call, at)(tf.constant(2.0))[0]) for at in ("cpu:1", "cpu")))
"""
    assert in_worker_code(hound, source) == ["CPU:1", "CPU:0", "4.0", "4.0"]


@pytest.mark.parametrize(
    "switch",
    [
        "torch.set_float32_matmul_precision('medium')",
        "torch.backends.fp32_precision = 'tf32'",
        "torch.backends.cudnn.fp32_precision = 'tf32'",
    ],
)
def test_tf32_is_off_on_a_device_whatever_has_turned_it_on(hound, switch):
    hound.write(
        "own.py",
        f"""import os, torch, abacus
{switch}
def exact(x: torch.Tensor):
    kinds = torch.backends.cuda.matmul, torch.backends.cudnn.conv, torch.backends.cudnn.rnn
    assert all(kind.fp32_precision != "tf32" for kind in kinds)
    assert os.environ["TRITON_F32_DEFAULT"] == "ieee"
    assert torch.get_float32_matmul_precision() == "highest"
    assert chosen == [1]
chosen = []
torch.abacus.synchronize = lambda device: None
torch.abacus.set_device = lambda number: chosen.append(number)
""",
    )
    hound.write("r", "api own.exact(x: tensor)\nrequire rank(x) == 1\n")
    flags = ("--rules", "r", "--dtypes", "float32", "--invalid-share", 0, "--oracles", "crash")
    flags += ("--inputs-on", "abacus:1", "--calls", 20, "--no-coverage")
    (api,) = hound.json("fuzz", "own.exact", *flags, status=0)["apis"]
    assert api["valid_calls"] == api["calls"] > 0


def test_freezing_runs_its_passes(hound):
    option = json.dumps({"freezing": True})
    source = f"""import torch
from torch._inductor import freezing
from tensorhound.worker.libs.torch import program_ways, ways
freeze = freezing.freeze
freezing.freeze = lambda *arguments: print("frozen") or freeze(*arguments)
call = program_ways.compiled_by(lambda x: x + x, "inductor", "static", {option!r})
ways.without_kernels(call)(torch.ones(2))
"""
    assert in_worker_code(hound, source) == ["frozen"]


@pytest.mark.parametrize(
    ("adapter", "damage"),
    [
        ("torch models", "import abacus; damage = lambda: abacus.state.update(is_lost=True)"),
        *(
            pytest.param(
                adapter,
                "import onnxruntime as r; damage = lambda: delattr(r.InferenceSession, '__init__')",
                marks=needs("onnxruntime"),
            )
            for adapter in ("onnx", "onnx models")
        ),
    ],
)
def test_a_worker_of_models_or_of_onnx_retires_once_its_device_is_lost(hound, adapter, damage):
    device = "abacus" if "abacus" in damage else "cpu"
    source = f"""import types
from tensorhound.worker import devices, libs
{damage}
adapter = libs.named({adapter!r})
devices.choose({{"device": {device!r}, "has_inputs_on_device": False}})
devices.start(adapter)
devices.os._exit = lambda status: print("retired")
memory = types.SimpleNamespace(add_reply=id, counters={{}})
devices.retire_if_broken(memory, 0, adapter)
print("working")
damage()
devices.retire_if_broken(memory, 0, adapter)
"""
    assert in_worker_code(hound, source) == ["working", "retired"]
