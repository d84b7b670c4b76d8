import importlib.util
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from conftest import CLEAN_OR_FINDINGS

NETS = Path(__file__).resolve().parents[1] / "targets/user_nets.py"
MINDSPORE = os.environ.get("TENSORHOUND_TEST_MINDSPORE")

needs_onnx = pytest.mark.skipif(
    importlib.util.find_spec("onnxruntime") is None, reason="onnxruntime is not installed"
)


@pytest.mark.parametrize(
    ("framework", "mode"),
    [
        ("torch", "eager"),
        pytest.param("onnx", "all", marks=needs_onnx),
        pytest.param(
            "mindspore",
            "pynative",
            marks=pytest.mark.skipif(not MINDSPORE, reason="TENSORHOUND_TEST_MINDSPORE is not set"),
        ),
    ],
)
def test_every_seed_runs_and_mutates(hound, framework, mode):
    python = MINDSPORE if framework == "mindspore" else sys.executable
    flags = ("--framework", framework, "--modes", mode, "--python", python, "--mutants", 1)
    report = hound.json("models", *flags, status=CLEAN_OR_FINDINGS)
    assert [(each["mutants"], each["problem"]) for each in report["models"]] == [(1, "")] * 17
    assert report["runs"][mode] >= report["mutants"] == 17
    assert all(0 < report["coverage"][measure] < 1 for measure in ("lic", "lpc", "lsc"))


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("output", "wrong-result"),
        ("gradient", "wrong-result"),
        ("leak", "memory"),
        pytest.param("peak", "memory", marks=pytest.mark.slow),
        pytest.param("time", "slow", marks=pytest.mark.slow),
    ],
)
def test_a_planted_fault_is_reduced_to_a_script_that_fails_until_it_is_fixed(hound, fault, kind):
    hound.environment["MODEL_FAULT"] = fault
    flags = ("textcnn", "--import", "model_faults", "--modes", "eager", "--mutants", 2)
    findings = hound.json("models", *flags, status=1)["findings"]
    finding = next(each for each in findings if each["oracle"] == fault)
    assert (finding["api"], finding["kind"]) == ("textcnn", kind)
    assert int(re.search(r"(\d+) node", finding["title"]).group(1)) <= 10
    assert finding["symptom"] in hound.plain_python(finding["reproducer"]).stderr
    del hound.environment["MODEL_FAULT"]
    assert hound.json("replay", finding["id"], status=0)["findings"][0]["result"] == "fixed"


@pytest.mark.slow
def test_a_users_module_runs_compiled_too(hound):
    report = hound.json("models", f"{NETS}:plain", "--modes", "compiled", "--mutants", 1, status=0)
    assert report["runs"] == {"eager": 2, "compiled": 2}
    assert report["models"][0]["name"] == "user_nets.py:plain"


@needs_onnx
@pytest.mark.slow
def test_a_users_module_runs_elsewhere_even_with_operators_that_we_lack(hound):
    flags = ("--mutants", 3, "--framework")
    assert hound.json("models", f"{NETS}:plain", *flags, "onnx", status=0)["mutants"] == 3
    assert hound.json("models", f"{NETS}:recurrent", *flags, "torch", status=0)["mutants"] == 3
    assert hound.json("models", f"{NETS}:recurrent", *flags, "onnx", status=0)["mutants"] == 3


@needs_onnx
@pytest.mark.slow
def test_an_onnx_file_runs_in_each_framework_that_has_its_operators(hound):
    import onnx
    import onnx.parser

    def save(name, body):
        text = f"""<ir_version: 8, opset_import: ["": 13]>
        net (float[N, 2, 4, 4] x) => (float[N, 2] y)
        <float[2, 2, 1, 1] w = {{1, 2, -1, 0.5}}, int64[2] s = {{0, -1}}> {{
            a = Conv(x, w) b = Relu(a) {body} d = GlobalAveragePool(c) y = Reshape(d, s)
        }}"""
        onnx.save(onnx.parser.parse_model(text), hound.folder / name)
        return ("models", name, "--mutants", 2, "--framework")

    assert hound.json(*save("a.onnx", "c = Sigmoid(b)"), "torch", status=0)["mutants"] == 2
    unusual = save("b.onnx", "e, f = Split<axis = 2>(b) g = Hardmax(e) c = Add(f, g)")
    assert hound.json(*unusual, "onnx", status=0)["mutants"] == 2
    assert "Hardmax, Split" in hound.run(*unusual, "torch", status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["resnet5"], "Did you mean resnet50?"),
        (["none.onnx"], "there is no file"),
        (["nets.py"], "my_nets.py:build"),
        (["nets.py:none"], "no attribute 'none'"),
        (["nets.py:branching"], "cannot be imported"),
        (["--modes", "graph"], "eager, compiled"),
        (["textcnn", "--device", "nowhere"], "Check --device"),
    ],
)
def test_what_cannot_be_run_is_named(hound, arguments, words):
    shutil.copy(NETS, hound.folder / "nets.py")
    assert words in hound.run("models", *arguments, status=2).stderr
