"""An error is a refusal by its class and the place that raised it, whatever words it holds."""

import pytest
from conftest import ROOT
from test_other_libraries import needs

# Each backward pass works for short inputs only.
BACKWARD = """import torch
def _operator(for_long_inputs):
    class Negation(torch.autograd.Function):
        forward = staticmethod(lambda context, x: -x)
        backward = staticmethod(lambda context, g: -g if len(g) < 3 else for_long_inputs(g))
    def call(x: torch.Tensor):
        return Negation.apply(x)
    return call
def _refuse(g):
    raise ValueError("too long")
misspelt = _operator(lambda g: -grad_output)
refusing = _operator(_refuse)
"""


@pytest.fixture
def origin_of(monkeypatch):
    """Of the error that this source raises, as a module of the user's."""
    monkeypatch.syspath_prepend(ROOT / "python")
    from tensorhound.worker import libs, refusals

    def run(source):
        try:
            exec(source, {"__name__": "users_module"})
        except Exception as error:
            error.__traceback__ = error.__traceback__.tb_next  # this frame stands for the worker's
            return refusals.origin_of(error, libs.named("numpy"))
        raise AssertionError("nothing was raised")

    return run


LEAF = "import torch; x = torch.ones(2, 3, requires_grad=True); "
TAPE = "import tensorflow as tf; x = tf.eye(2)\nwith tf.GradientTape() as t: t.watch(x); y = "
TENSORFLOW, JAX = needs("tensorflow"), needs("jax")


@pytest.mark.parametrize(
    ("source", "origin"),
    [
        ("None + 1", "other"),
        ("grad_output", "other"),
        ("{}['not implemented']", "other"),
        ("import json; json.loads('unsupported')", "other"),
        ("raise ValueError('too long')", "own check"),
        ("assert False", "own check"),
        ("import torch; raise RuntimeError('derivative for x is not implemented')", "own check"),
        ("raise NotImplementedError", "gap"),
        ("try: raise NotImplementedError\nexcept Exception: raise KeyError from None", "gap"),
        ("try: raise NotImplementedError\nexcept Exception: None + 1", "other"),
        (LEAF + "x.reshape(7)", "other"),
        (LEAF + "x.supports_gradients", "other"),
        (LEAF + "x.add_(1)", "own check"),
        (LEAF + "torch.linalg.qr(x, mode='r').R.sum().backward()", "own check"),
        (LEAF + "(x // x).sum().backward()", "gap"),
        (LEAF + "torch.tensor_split(x.to('meta'), torch.tensor([1], device='meta'))", "gap"),
        (LEAF + "torch.nn.utils.rnn.pack_padded_sequence(x, x[0].long().to('meta'))", "gap"),
        pytest.param(TAPE + "tf.matmul(x, tf.ones([3, 3]))", "other", marks=TENSORFLOW),
        pytest.param(
            TAPE + "tf.raw_ops.Cholesky(input=tf.cast(x, tf.half))", "gap", marks=TENSORFLOW
        ),
        pytest.param(TAPE + "tf.linalg.lu(x).lu\nt.gradient(y, x)", "own check", marks=TENSORFLOW),
        pytest.param("import jax; jax.jit(lambda x: int(x))(1.0)", "own check", marks=JAX),
        pytest.param("import jax; jax.lax.add(1.0, 1)", "other", marks=JAX),
    ],
)
def test_the_origin_of_an_error(origin_of, source, origin):
    assert origin_of(source) == origin


def programs(hound, backend, status):
    flags = ("--compiler", f"faulty_backends:{backend}", "--calls", 12, "--jobs", 1)
    return hound.json("programs", "torch.tanh", "torch.sin", *flags, "--no-coverage", status=status)


def test_a_mistake_in_a_back_end_is_a_finding_although_python_calls_it_unsupported(hound):
    findings = programs(hound, "adds_to_none", status=1)["findings"]
    assert any("unsupported operand" in each["title"] for each in findings)


def test_a_back_end_may_say_that_it_lacks_something(hound):
    report = programs(hound, "lacks_training", status=0)
    assert report["inconclusive"]["the tested mode refuses the call"] > 0


def test_a_mistake_in_a_backward_pass_is_a_finding_and_a_check_there_is_none(hound):
    hound.write("negations.py", BACKWARD)
    apis = ("negations.misspelt", "negations.refusing")
    rule = "(x: tensor)\nrequire rank(x) == 1 and numel(x) < 5\n"
    hound.write("r", "".join(f"api {api}{rule}" for api in apis))
    flags = ("--rules", "r", "--dtypes", "float64", "--invalid-share", 0, "--oracles", "gradient")
    report = hound.json("fuzz", *apis, *flags, "--calls", 400, "--no-coverage", status=1)
    assert {each["api"] for each in report["findings"]} == {"negations.misspelt"}
    assert "NameError" in report["findings"][0]["title"]
