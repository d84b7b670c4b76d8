import json
import signal
import sys
import time

import pytest

TRAINING = """import sys
import torch

torch.manual_seed(0)
layer = torch.nn.Linear(6, 40)
optimizer = torch.optim.SGD(layer.parameters(), lr=0.1)
for step in range(int(sys.argv[1])):
    x = layer(torch.randn(50, 6))
    waves = torch.sin(x.double())
    waves = waves + torch.sin(x)
    loss = (waves * (1 / (1 + step % 2))).square().mean()
    loss.backward()
    optimizer.step()
print(repr(loss.item()))
"""
OWN_OPERATORS = """import torch

@torch.library.custom_op("recorded::halve", mutates_args=())
def halve(x: torch.Tensor) -> torch.Tensor:
    return x.as_strided(x.shape, torch.empty(x.shape).stride()) / 2

class Cube(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(x)
        return x * x * x

    @staticmethod
    def backward(context, gradient):
        return 2 * context.saved_tensors[0] ** 2 * gradient
"""


def record(hound, source, *arguments, flags=(), status=0):
    hound.write("work.py", source)
    command = ("--", "python", "work.py", *arguments)
    result = hound.run("record", "--output", "calls.jsonl", *flags, *command, status=status)
    lines = (hound.folder / "calls.jsonl").read_text().splitlines()
    return result, list(map(json.loads, lines))


def test_a_command_runs_as_it_would_and_more_steps_add_no_calls(hound):
    few, calls = record(hound, TRAINING, 5)
    plain = hound.plain_python(hound.write("plain.py", TRAINING.replace("sys.argv[1]", "5")))
    assert few.stdout == plain.stdout
    sines = [each for each in calls if each["api"] == "torch.sin"]
    assert [(x["called_at"], x["args"][0]["tensor"]["dtype"], x["backward"]) for x in sines] == [
        ("work.py:9", "float64", True),
        ("work.py:10", "float32", True),
    ]
    assert len(record(hound, TRAINING, 300)[1]) == len(calls)


def test_a_fault_of_a_device_is_put_down_to_the_line_that_meets_it(hound):
    record(hound, TRAINING, 2)
    hound.environment["ABACUS_FAULTS"] = "dtype"
    flags = ("--import", "abacus", "--device", "abacus", "--calls", 300)
    document = hound.json("fuzz", "--recorded", *flags, status=1)
    assert [(x["api"], x["called_at"], x["tier"]) for x in document["findings"]] == [
        ("torch.sin", ["work.py:9"], "ordinary")
    ]
    (sine,) = (each for each in document["apis"] if each["name"] == "torch.sin")
    assert sine["recorded"] == {"calls": 2, "judged": 2, "unjudged": {}}
    assert "called at work.py:9" in hound.run("findings", status=1).stdout


def test_the_users_operators_are_judged_forward_and_backward(hound):
    hound.write("kernels.py", OWN_OPERATORS)
    source = """import torch
from kernels import Cube, halve
x = torch.randn(40, 30, requires_grad=True)
halve(x.detach())
halve(x.detach().t())
Cube.apply(x).sum().backward()
"""
    record(hound, source)
    targets = ("torch.ops.recorded", "kernels")
    findings = hound.json("fuzz", "--recorded", *targets, "--calls", 20, status=1)["findings"]
    assert {(x["api"], x["oracle"], *x["called_at"]) for x in findings[:2]} == {
        ("torch.ops.recorded.halve", "layout", "work.py:5"),
        ("kernels.Cube.apply", "gradient", "work.py:6"),
    }


def test_the_hunt_near_a_call_finds_what_other_data_would_meet(hound):
    hound.write("kernels.py", OWN_OPERATORS)
    record(hound, "import torch, kernels\nkernels.halve(torch.randn(8, 5))\n")
    flags = ("--recorded", "--oracles", "layout", "--calls", 100)
    findings = hound.json("fuzz", "torch.ops.recorded", *flags, status=1)["findings"]
    assert [(x["api"], x["called_at"]) for x in findings] == [("torch.ops.recorded.halve", [])]


def test_the_call_that_ends_the_command_is_kept_and_a_refused_one_is_not(hound):
    source = """import os, torch

class Fatal(torch.Tensor):
    @classmethod
    def __torch_function__(cls, function, *_, **__):
        os.abort()

x = torch.ones(3)
try:
    torch.dot(x, x[:2])
except RuntimeError:
    torch.cos(torch.Tensor._make_subclass(Fatal, x))
"""
    _, calls = record(hound, source, status=128 + signal.SIGABRT)
    assert [each["api"] for each in calls] == ["torch.ones", "torch.cos"]


def test_what_was_recorded_outlives_tensorhound_itself(hound):
    source = "import os, torch\ntorch.ones(3).exp()\nprint(flush=True)\nos.read(0, 1)\n"
    hound.write("work.py", source)
    with hound.start("record", "--", "python", "work.py", stdin=-1) as process:
        process.stdout.readline()
        process.kill()
        process.communicate()
    time.sleep(0.5)  # the command closes its output a moment before its journal
    document = hound.json("fuzz", "--recorded", "--calls", 4, "--oracles", "precision", status=0)
    assert {each["name"] for each in document["apis"]} == {"torch.ones", "torch.Tensor.exp"}


def test_elements_are_kept_only_when_asked_for(hound):
    source = """import torch
secrets = torch.tensor([731.0625, 12.5625, 408.1875])
secrets.sqrt(), torch.tensor(987654321).neg(), secrets[[2, 0]]
"""
    record(hound, source)
    stored = b"".join(x.read_bytes() for x in hound.folder.rglob("*.[dj][bs]*"))
    assert b'"high":730' in stored
    assert not any(secret in stored for secret in (b"731.06", b"12.56", b"408.1", b"987654321"))
    _, calls = record(hound, source, flags=["--elements"])
    assert calls[0]["args"][0]["tensor"]["elements"] == [731.0625, 12.5625, 408.1875]


def test_fused_attention_compiling_threads_and_other_start_up_code_work_as_before(hound):
    hound.write("site/sitecustomize.py", "print('customized')\n")
    hound.environment.update(PYTHONPATH="site", OPENAI_API_KEY="mine")
    source = """import os, threading, torch
layer = torch.nn.TransformerEncoderLayer(8, 2, 16, batch_first=True).eval()
with torch.no_grad():
    layer(torch.ones(1, 3, 8))
def broken_in_two(x):
    x = x.sin()
    return x.cos() if x.sum() > 0 else x
graphs = []
torch.compile(broken_in_two, backend=lambda graph, _: graphs.append(graph) or graph)(torch.ones(2))
thread = threading.Thread(target=lambda: torch.ones(2).tanh())
thread.start()
thread.join()
grown = torch.ones(2)
grown.abs()
print(len(graphs), grown.resize_(9).numel(), os.environ["OPENAI_API_KEY"])
"""
    result, calls = record(hound, source)
    assert result.stdout == "customized\n2 9 mine\n"
    apis = {each["api"] for each in calls}
    assert {"torch._transformer_encoder_layer_fwd", "torch.Tensor.tanh"} <= apis


@pytest.mark.parametrize(
    ("library", "source", "api"),
    [
        (
            "jax",
            "import jax, jax.numpy as jnp\n"
            "def f(x): return jnp.tanh(x @ x.T).sum()\n"
            "jax.jit(jax.grad(f))(jnp.ones((3, 4)))\n",
            "jax.numpy.einsum",
        ),
        (
            "tensorflow",
            "import tensorflow as tf\n"
            "def f(x): return tf.reduce_sum(tf.tanh(x), axis=1)\n"
            "tf.function(f)(tf.ones((3, 4)))\n",
            "tf.raw_ops.Sum",
        ),
    ],
)
def test_traced_functions_are_recorded_and_judged(hound, library, source, api):
    pytest.importorskip(library)
    _, calls = record(hound, source)
    assert "work.py:2" in {each["called_at"] for each in calls if each["api"] == api}
    flags = ("--recorded", "--calls", 2, "--oracles", "precision")
    (judged,) = hound.json("fuzz", api, *flags, status=0)["apis"]
    assert judged["recorded"]["judged"] == judged["recorded"]["calls"] > 0


def test_statuses_pass_through_and_mistakes_are_named(hound):
    command = ("--", sys.executable, "-c", "print('mine'); exit(7)")
    result = hound.run("record", "--json", *command, status=7)
    assert (json.loads(result.stdout)["calls"], "mine" in result.stderr) == (0, True)
    assert "no tensor call was recorded" in result.stderr
    assert "cannot run pyhton" in hound.run("record", "--", "pyhton", status=2).stderr
    assert "has no recorded call" in hound.run("fuzz", "--recorded", status=2).stderr
