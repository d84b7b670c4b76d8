"""`programs`, on real compilers and on back ends with planted miscompilations."""

import json
import re
from pathlib import Path

import pytest
from conftest import AS_REPORTED


def hunt(hound, backend, *targets, calls, status=1):
    flags = ("--compiler", f"faulty_backends:{backend}", "--calls", calls, "--jobs", 1)
    return hound.json("programs", *targets, *flags, "--no-coverage", status=status)


def calls_in(finding):
    program = Path(finding["reproducer"]).read_text().partition("def inputs")[0]
    return re.findall(r"= (?:torch|[xv]\d+)\.(\w+)\(", program)


def test_a_result_that_shares_its_inputs_memory_is_found_and_stays_known(hound):
    report = hunt(hound, "drops_clones", "torch.clone", calls=40)
    assert 0 < report["compiled"] <= report["programs"]
    finding = next(each for each in report["findings"] if "shares memory" in each["title"])
    assert (finding["apis"], calls_in(finding)) == (["torch.clone"], ["clone"])
    assert "WRONG RESULT" in hound.plain_python(finding["reproducer"]).stderr

    hound.run("findings", "--write-baseline", "known.txt", status=0)
    known = hound.json("findings", "--baseline", "known.txt", status=0)["findings"]
    assert finding["group"] in [each["group"] for each in known]
    hound.run("report", "--output", "out", status=1)
    (draft,) = (hound.folder / "out").glob(f"**/*{finding['id']}*.md")
    assert "### Error logs" in draft.read_text()


def test_a_stale_scalar_is_found(hound):
    (finding, *_) = hunt(hound, "keeps_scalars", "torch.mul", calls=60)["findings"]
    assert finding["kind"] == "wrong-result"
    assert len(calls_in(finding)) == 1
    assert "after_other_calls" in Path(finding["reproducer"]).read_text()


def test_a_fault_in_the_backward_pass_alone_is_found(hound):
    findings = hunt(hound, "drops_negations", "torch.nn.Softmin", calls=40)["findings"]
    assert all("another gradient" in finding["title"] for finding in findings)
    assert ["torch.nn.Softmin"] in [finding["apis"] for finding in findings]


def test_an_honest_back_end_is_not_accused(hound):
    report = hunt(hound, "honest", "torch.softmax", "torch.cumsum", calls=150, status=0)
    assert report["verdicts"] > 2 * report["compiled"] > 40


@pytest.mark.slow
def test_a_compile_that_hangs_or_takes_all_memory_costs_only_its_program(hound):
    report = hunt(hound, "breaks_down", "torch.tanh", calls=30, status=0)
    assert report["compiled"] > 3
    assert (report["inconclusive"]["out of time"], report["inconclusive"]["out of memory"]) == (
        1,
        1,
    )


def test_inductor_compiles_packs_of_layers_and_functions(hound):
    targets = ("torch.nn.Linear", "torch.sigmoid")
    report = hound.json(
        "programs", *targets, "--calls", 20, "--jobs", 1, "--no-coverage", status=AS_REPORTED
    )
    compiled = {api["name"]: api["compiled"] for api in report["apis"]}
    assert all(compiled[target] > 0 for target in targets)
    assert report["verdicts"] > report["compiled"]


@pytest.mark.parametrize(
    ("package", "compiler", "target"),
    [
        ("tensorflow", "xla", "tf.math.tanh"),
        ("jax", "jit", "jax.numpy.tanh"),
        ("onnxruntime", "onnxruntime", "Tanh"),
    ],
)
def test_other_compilers_give_verdicts(hound, package, compiler, target):
    pytest.importorskip(package, reason=f"{package} is not installed")
    flags = ("--compiler", compiler, "--calls", 30, "--jobs", 1, "--trace", "trace.jsonl")
    report = hound.json(
        "programs", target, *flags, "--no-coverage", "--learn-time", "2s", status=AS_REPORTED
    )
    assert report["verdicts"] >= report["compiled"] > 3
    judged = map(json.loads, (hound.folder / "trace.jsonl").read_text().splitlines())
    assert any("tanh" in each["program"].lower() and each["verdict"] == "agree" for each in judged)


def test_a_compiler_that_cannot_work_is_one_message(hound):
    def error(*flags):
        errors = hound.run("programs", "torch.add", "--no-coverage", *flags, status=2).stderr
        return re.sub(r".* left \| .*\n", "", errors)  # a slow start shows its progress

    assert "is not a compiler's name" in error("--compiler", "../my backend.py")
    assert re.fullmatch(r".*inductr.*Name one of inductor.*\n", error("--compiler", "inductr"))
    hound.environment["CXX"] = "/nowhere/g++"
    assert re.fullmatch(r".*needs a C\+\+ compiler.*\n", error())
