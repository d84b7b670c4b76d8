"""The real library, in whatever release this interpreter holds."""

import json
import signal

import pytest
from conftest import CLEAN_OR_FINDINGS

F = "torch.nn.functional"
CORE_APIS = [
    f"{F}.conv2d",
    "torch.matmul",
    "torch.cat",
    "torch.gather",
    "torch.reshape",
    f"{F}.max_pool2d",
]


@pytest.fixture(scope="module")
def valid_mode_calls(module_hound):
    flags = ("--calls", 3000 * len(CORE_APIS), "--invalid-share", 0, "--trace", "t")
    module_hound.json(
        "fuzz", *CORE_APIS, *flags, "--oracles", "crash", "--jobs", 1, status=CLEAN_OR_FINDINGS
    )
    return [json.loads(line) for line in (module_hound.folder / "t").read_text().splitlines()]


def first_tensor(call):
    first = call["args"][0]
    return (first[0] if isinstance(first, list) else first)["tensor"]


@pytest.mark.parametrize("api", CORE_APIS)
def test_valid_mode_is_valid_and_varied(valid_mode_calls, api):
    calls = [call for call in valid_mode_calls if call["api"] == api]
    accepted = [call for call in calls if call["accepted"]]
    assert len(accepted) >= 0.9 * len(calls) > 0
    tensors = [first_tensor(call) for call in accepted]
    assert len({len(tensor["shape"]) for tensor in tensors}) >= 2
    assert len({tuple(tensor["shape"]) for tensor in tensors}) >= 100
    assert len({tensor["dtype"] for tensor in tensors}) >= 5
    if api != "torch.reshape":  # which has no optional argument
        assert len({tuple(call["kwargs"]) for call in accepted}) >= 2


def test_a_crash_below_a_real_operator_fails_under_plain_python(hound):
    hound.write(
        "armed.py",
        "import os, signal, torch\n"
        "library = torch.library.Library('aten', 'IMPL')\n"
        "def tril(x, diagonal=0):\n"
        "    if x.dim() == 3 and diagonal < 0:\n"
        "        os.kill(os.getpid(), signal.SIGFPE)\n"
        "    return x.mT.triu(-diagonal).mT\n"
        "library.impl('tril', tril, 'CPU')\n",
    )
    flags = ("--import", "armed", "--calls", 2000, "--oracles", "crash")
    findings = hound.json("fuzz", "torch.tril", *flags, status=1)["findings"]
    (finding,) = (each for each in findings if each["symptom"] == "SIGFPE")
    assert hound.plain_python(finding["reproducer"]).returncode == -signal.SIGFPE


def test_methods_classes_and_overloads_have_signatures(hound):
    apis = ("torch.Tensor.triu_", "torch.nn.Linear", "torch.max")
    overloads = hound.json("rules", *apis, "--no-shipped-rules", status=0)["overloads"]
    (method,), (linear,), maxes = (
        [each for each in overloads if each["api"] == api] for api in apis
    )
    assert method["signature"] == "torch.Tensor.triu_(self: tensor, diagonal: int = 0)"
    assert linear["signature"].startswith("torch.nn.Linear(in_features: int, out_features: int, ")
    assert ")(input: tensor" in linear["signature"]
    assert any("in_features" in rule["rule"] for rule in linear["rules"])
    assert len(maxes) == 3


def test_apis_that_reach_outside_are_left_out(hound):
    apis = ("torch.save", "torch.set_default_dtype", "torch.hub.download_url_to_file")
    message = hound.run("fuzz", *apis, status=2).stderr
    for reason in ("touches files", "changes global state"):
        assert reason in message
    assert "Did you mean torch.gather?" in hound.run("fuzz", "torch.gahter", status=2).stderr
