"""A finding says what cures it, and which of the library's operators fails inside a function."""

import pytest

GATHER = """import ctypes, os
import numpy as np

def gather(x: np.ndarray, index: np.ndarray):
    assert x.dtype == np.float64 and x.ndim == 1 and x.size > 1
    assert index.dtype == np.int64 and index.size == 1
    if index.item() < 0:
        os.abort()
    if index.item() >= x.size:
        ctypes.string_at(8)
    return x[index]
"""


def test_two_crashes_that_one_change_cures_are_one_group(hound):
    hound.write("mine.py", GATHER)
    hound.write(
        "r",
        "api mine.gather(x: tensor, index: tensor)\n"
        "require dtype(x) == float64 and rank(x) == 1 and numel(x) > 1\n"
        "require dtype(index) == int64 and numel(index) == 1\n",
    )
    flags = ("--rules", "r", "--oracles", "crash", "--calls", 150, "--no-coverage")
    findings = hound.json("fuzz", "mine.gather", *flags, status=1)["findings"]
    assert {each["symptom"] for each in findings} == {"SIGABRT", "SIGSEGV"}
    assert {each["cure"] for each in findings} == {"with zeros or ones in `index`"}
    assert len({each["group"] for each in findings}) == 1
    assert "it passes with zeros or ones in `index`" in hound.run("findings", status=1).stdout


@pytest.mark.parametrize(
    ("oracle", "inside", "by_itself", "operator"),
    [
        ("crash", "crashing_inside", "crashing_between", "torch.Tensor.cumsum"),
        ("precision", "saturating", "cancelling", "torch.sigmoid"),
    ],
)
def test_an_operator_is_named_only_if_it_is_what_fails(hound, oracle, inside, by_itself, operator):
    apis = [f"inner_faults.{name}" for name in (inside, by_itself)]
    rules = "api {}(x: tensor)\nrequire dtype(x) == float32 and numel(x) > 0\n"
    hound.write("r", "".join(map(rules.format, apis)))
    flags = ("--rules", "r", "--invalid-share", 0, "--no-coverage", "--oracles", oracle)
    calls = 12 if oracle == "crash" else 200
    findings = hound.json("fuzz", *apis, *flags, "--calls", calls, status=1)["findings"]
    named = {(each["api"], each["operator"]) for each in findings}
    assert named == {(apis[0], operator), (apis[1], "")}
    assert any(each["title"].endswith(f", inside {operator}") for each in findings)
