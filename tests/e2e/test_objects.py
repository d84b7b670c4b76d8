"""Faults that need a history: objects, Python under the compiler, shards and training."""

import pytest
from conftest import ROOT

QUICK = ("--max-elements", 8, "--dtypes", "float32,float64", "--jobs", 1, "--no-coverage")
RULES = """api objects.Momentum(params: list[tensor], fused: bool = false)
  require len(params) > 0
api objects.by_shard(x: tensor)
  require rank(x) == 2 and shape(x, 0) >= 4
"""


def by_api(report):
    return {each["api"].removeprefix("objects."): each for each in report["findings"]}


def text_of(hound, finding):
    return (hound.folder / finding["reproducer"]).read_text()


@pytest.fixture(scope="module")
def histories(module_hound):
    names = ("Mean", "ForgetfulMean", "Log.add", "Momentum", "Halving", "Centred")
    flags = ("--oracles", "state", "--calls", 250, "--rules", module_hound.write("a.rules", RULES))
    targets = [f"objects.{name}" for name in names]
    return module_hound.json("fuzz", *targets, *flags, *QUICK, status=1)


@pytest.mark.slow
def test_a_class_stands_for_its_members(histories):
    compared = {api["name"] for api in histories["apis"] if api["comparisons"].get("state")}
    assert {"objects.Mean.update", "objects.Mean.value"} <= compared


def test_each_fault_of_a_state_is_named_and_a_sound_class_passes(histories):
    titles = {name: each["title"] for name, each in by_api(histories).items()}
    assert titles == {
        "ForgetfulMean.update": "takes other steps once it is restored by state_dict",
        "Centred": "takes other steps once it is restored by state_dict",
        "Log.add": "is disturbed by another object of its class",
        "Momentum": "takes other steps with fused=True",
        "Halving": "behaves otherwise as the only part of SequentialLR",
    }


def test_a_history_keeps_only_the_steps_that_it_needs(module_hound, histories):
    finding = by_api(histories)["Momentum"]
    assert text_of(module_hound, finding).count("= optimizer_step(") == 2
    assert "WRONG RESULT" in module_hound.plain_python(finding["reproducer"]).stderr


@pytest.mark.slow
def test_draws_must_fit_the_density_and_not_depend_on_the_dtype(hound):
    others = ("--exclude", "objects.Waiting.*", "--exclude", "objects.Impatient.*")
    targets = ("objects.Waiting", "objects.Impatient", "objects.coin")
    flags = ("--oracles", "distribution", "--calls", 300, *others, *QUICK)
    report = hound.json("fuzz", *targets, *flags, status=1)
    assert set(by_api(report)) == {"Impatient", "coin"}
    assert all("draws" in each["title"] for each in report["findings"])
    assert all(api["comparisons"]["distribution"] > 0 for api in report["apis"])


@pytest.mark.slow
def test_state_that_changes_between_compiled_calls_is_compared(hound):
    flags = ("--python-features", "--compiler", "objects:frozen_inputs", "--calls", 40, "--jobs", 1)
    report = hound.json("programs", *flags, "--seed", 1, status=1)
    assert report["with_python_features"] == report["programs"]
    # Shrinking leaves one snippet, in the plainest place.
    assert any(
        each["title"].startswith("a read of a tensor that changes,") for each in report["findings"]
    ), [each["title"] for each in report["findings"]]


def test_python_features_need_torch_compile(hound):
    error = hound.run("programs", "--python-features", "--compiler", "dtensor", status=2).stderr
    assert "back ends of torch.compile" in error


def test_a_sharded_call_is_compared_with_the_whole_one(hound):
    flags = ("--compiler", "dtensor", "--oracles", "compile", "--calls", 20, "--max-elements", 16)
    flags += ("--dtypes", "float32", "--rules", hound.write("a.rules", RULES))
    report = hound.json("fuzz", "objects.by_shard", *flags, "--jobs", 1, status=1)
    assert {each["title"] for each in report["findings"]} == {"differs through dtensor"}


@pytest.mark.parametrize(
    ("backend", "fault"), [("eager", ""), ("stale_weights", "loss"), ("hoarding", "leak")]
)
def test_training_is_compared_over_its_steps(hound, backend, fault):
    flags = ("--as-is", "--modes", "compiled", "--steps", 4)
    flags += ("--compiler", f"objects:{backend}" if fault else backend)
    model = f"{ROOT}/tests/targets/objects.py:small_net"
    report = hound.json("models", model, *flags, status=1 if fault else 0)
    if fault:
        (finding,) = report["findings"]
        assert f"This is the {fault}" in finding["reason"]
    else:
        assert report["models"][0]["modes"][0]["steps"] == 4
