"""Calls and programs through the exporter to ONNX, OpenVINO, and a converter from outside."""

import importlib.util

import pytest
from conftest import CLEAN_OR_FINDINGS, ROOT

QUICK = ("--no-coverage", "--jobs", 1, "--dtypes", "float32", "--max-elements", 16)


def needs(package):
    is_missing = importlib.util.find_spec(package) is None
    return pytest.mark.skipif(is_missing, reason=f"needs {package}")


@needs("onnxscript")
def test_a_wrong_translation_is_found_and_its_stage_named(hound):
    flags = (*QUICK, "--import", "faulty_exporter", "--fail-fast", "--time", "3m")
    report = hound.json("fuzz", "torch.tanh", "--compiler", "onnx", *flags, status=1)
    (finding,) = report["findings"]
    assert finding["title"] == "differs through onnx, from the stage translation"
    assert report["apis"][0]["support"]["onnx"]["float32"] == "wrong"


@needs("openvino")
def test_openvino_agrees_on_operators_of_onnx(hound):
    flags = (*QUICK, "--calls", 60)
    report = hound.json("programs", "Relu", "Tanh", "--compiler", "openvino", *flags, status=0)
    assert report["verdicts"] >= 10


@needs("openvino")
@pytest.mark.slow
def test_openvino_agrees_on_a_function_of_pytorch(hound):
    report = hound.json(
        "fuzz",
        "torch.neg",
        "--compiler",
        "openvino",
        *QUICK,
        "--time",
        "20s",
        status=CLEAN_OR_FINDINGS,
    )
    assert report["apis"][0]["comparisons"]["compile"] > 0
    assert "compile" not in [each["oracle"] for each in report["findings"]]


@needs("openvino")
def test_a_layer_is_converted_for_inference(hound):
    flags = ("--compiler", "openvino", *QUICK, "--calls", 20)
    assert hound.json("programs", "torch.nn.Dropout", *flags, status=0)["verdicts"] >= 10


@needs("openvino")
def test_mutants_of_a_model_go_through_openvino(hound):
    flags = ("--framework", "onnx", "--modes", "openvino", "--mutants", 3)
    assert hound.json("models", "textcnn", *flags, status=0)["runs"]["openvino"] >= 3


def test_another_package_can_add_a_converter(hound):
    hound.environment["PYTHONPATH"] = str(ROOT / "tests/targets/outside")
    flags = (*QUICK, "--fail-fast", "--time", "3m")
    (finding,) = hound.json("fuzz", "torch.neg", "--compiler", "sloppy", *flags, status=1)[
        "findings"
    ]
    assert finding["title"] == "differs through sloppy"


@needs("onnxruntime")
def test_a_converter_that_is_not_installed_is_named_as_pip_knows_it(hound):
    hound.write("hidden/tvm.py", "raise ModuleNotFoundError(\"No module named 'tvm'\")")
    hound.environment["PYTHONPATH"] = str(hound.folder / "hidden")
    assert (
        "pip install apache-tvm" in hound.run("fuzz", "Relu", "--compiler", "tvm", status=2).stderr
    )
