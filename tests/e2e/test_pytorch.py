"""The real library, in whatever release this interpreter holds."""

import json
import signal

import pytest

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
    module_hound.run("fuzz", *CORE_APIS, *flags, status=(0, 1))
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


def test_real_reproducers_fail_under_plain_python(module_hound, valid_mode_calls):
    module_hound.run("fuzz", f"{F}.batch_norm", "--calls", 20000, status=(0, 1))
    findings = module_hound.json("findings", status=(0, 1))["findings"]
    # Wild reads are left out: whether they fault is up to the memory map of each process.
    steady = [each for each in findings if each["symptom"] in ("SIGFPE", "INTERNAL ASSERT FAILED")]
    if not steady:
        pytest.skip("this release of PyTorch has no such crash in these APIs")
    for finding in steady[:3]:
        result = module_hound.plain_python(finding["reproducer"])
        if finding["kind"] == "assert":
            assert result.returncode == 1
            assert finding["symptom"] in result.stderr
        else:
            assert result.returncode == -signal.SIGFPE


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
