"""`programs`, on real compilers and on back ends with planted miscompilations."""

import json
import re
from pathlib import Path

import pytest
from conftest import CLEAN_OR_FINDINGS


def hunt(hound, backend, *targets, calls, status=1):
    flags = ("--compiler", f"faulty_backends:{backend}", "--calls", calls, "--jobs", 1)
    return hound.json("programs", *targets, *flags, "--no-coverage", status=status)


def hunt_by_name(hound, backend, *targets, calls):
    flags = ("--import", "faulty_backends", "--compiler", backend, "--calls", calls, "--jobs", 1)
    return hound.json("programs", *targets, *flags, "--no-coverage", status=1)


def script_of(finding):
    return Path(finding["reproducer"]).read_text()


def calls_in(finding):
    return re.findall(r" v\d+ = (?:torch|[xv]\d+)\.(\w+)\(", script_of(finding))


@pytest.mark.slow
def test_a_result_that_shares_its_inputs_memory_is_found_and_stays_known(hound):
    report = hunt_by_name(hound, "drops_clones", "torch.clone", calls=40)
    assert 0 < report["compiled"] <= report["programs"]
    finding = next(each for each in report["findings"] if "shares memory" in each["title"])
    assert (finding["apis"], calls_in(finding)) == (["torch.clone"], ["clone"])
    # With the compiler switched off, the script would pass for fixed.
    hound.environment["TORCHDYNAMO_DISABLE"] = "1"
    assert "WRONG RESULT" in hound.plain_python(finding["reproducer"]).stderr
    del hound.environment["TORCHDYNAMO_DISABLE"]
    assert 'torch.compile(call, backend="drops_clones"' in script_of(finding)
    assert len(script_of(finding).splitlines()) <= 25

    hound.run("findings", "--write-baseline", "known.txt", status=0)
    known = hound.json("findings", "--baseline", "known.txt", status=0)["findings"]
    assert finding["group"] in [each["group"] for each in known]
    hound.run("report", "--output", "out", status=1)
    (draft,) = (hound.folder / "out").glob(f"**/*{finding['id']}*.md")
    assert "### Error logs" in draft.read_text()


@pytest.mark.slow
def test_a_stale_scalar_is_found(hound):
    (finding, *_) = hunt(hound, "keeps_scalars", "torch.mul", calls=60)["findings"]
    assert finding["kind"] == "wrong-result"
    assert len(calls_in(finding)) == 1
    assert "after_other_calls" in script_of(finding)


@pytest.mark.slow
def test_a_fault_in_the_backward_pass_alone_is_found(hound):
    findings = hunt_by_name(hound, "drops_negations", "torch.nn.Softmin", calls=100)["findings"]
    assert all("another gradient" in finding["title"] for finding in findings)
    assert ["torch.nn.Softmin"] in [finding["apis"] for finding in findings]
    assert all("got = with_gradients(torch.compile(" in script_of(each) for each in findings)


def test_an_honest_back_end_is_not_accused(hound):
    report = hunt(hound, "honest", "torch.softmax", "torch.cumsum", calls=150, status=0)
    assert report["verdicts"] > 2 * report["compiled"] > 40


@pytest.mark.slow
def test_other_signs_of_factors_are_allowed_and_other_sizes_are_not(hound):
    def hunt_in_qr(backend, status):
        flags = ("--compiler", f"faulty_backends:{backend}", "--length", 2, "--calls", 12)
        return hound.json(
            "programs", "torch.linalg.qr", *flags, "--jobs", 1, "--no-coverage", status=status
        )

    assert hunt_in_qr("turns_factors", 0)["inconclusive"]["the result is undefined"] > 0
    assert hunt_in_qr("scales_factors", 1)["findings"][0]["apis"] == ["torch.linalg.qr"]


@pytest.mark.slow
def test_a_compile_that_hangs_or_takes_all_memory_costs_only_its_program(hound):
    report = hunt(hound, "breaks_down", "torch.tanh", calls=30, status=0)
    assert report["compiled"] > 3
    assert (report["inconclusive"]["out of time"], report["inconclusive"]["out of memory"]) == (
        1,
        1,
    )


@pytest.mark.slow
def test_inductor_compiles_packs_of_layers_and_functions(hound):
    targets = ("torch.nn.Linear", "torch.sigmoid")
    report = hound.json(
        "programs", *targets, "--calls", 20, "--jobs", 1, "--no-coverage", status=CLEAN_OR_FINDINGS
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
        "programs", target, *flags, "--no-coverage", "--learn-time", "2s", status=CLEAN_OR_FINDINGS
    )
    assert report["verdicts"] >= report["compiled"] > 3
    judged = map(json.loads, (hound.folder / "trace.jsonl").read_text().splitlines())
    assert any("tanh" in each["program"].lower() and each["verdict"] == "agree" for each in judged)


def test_an_onnx_script_holds_its_model_as_text(hound):
    pytest.importorskip("onnxruntime", reason="onnxruntime is not installed")
    flags = ("--compiler", "onnxruntime", "--import", "faulty_runtime", "--calls", 60, "--jobs", 1)
    report = hound.json("programs", "Tanh", "Cosh", *flags, "--no-coverage", status=1)
    by_kind = {each["kind"]: each for each in report["findings"]}
    for kind, node in (("wrong-result", "= Tanh ("), ("exception", "= Cosh (")):
        assert node in script_of(by_kind[kind])
        assert len(script_of(by_kind[kind]).splitlines()) <= 35
        run = hound.plain_python(by_kind[kind]["reproducer"])
        assert (run.returncode, by_kind[kind]["symptom"] in run.stderr) == (1, True)


def test_a_compiler_that_cannot_work_is_one_message(hound):
    def error(*flags):
        errors = hound.run("programs", "torch.add", "--no-coverage", *flags, status=2).stderr
        return re.sub(r".* left \| .*\n", "", errors)  # a slow start shows its progress

    assert "is not a compiler's name" in error("--compiler", "../my backend.py")
    assert re.fullmatch(r".*inductr.*Name one of inductor.*\n", error("--compiler", "inductr"))
    hound.environment["CXX"] = "/nowhere/g++"
    assert re.fullmatch(r".*needs a C\+\+ compiler.*\n", error())
