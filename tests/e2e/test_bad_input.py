"""Odd text and small mistakes in the files that users write."""

import json
import resource
from xml.etree import ElementTree

import pytest

API = "planted_ops.sound"
TENSOR = {"dtype": "float32", "shape": [2]}


def test_characters_that_xml_cannot_hold_leave_junit_well_formed(hound):
    message = "a\\uffff b\\ufffe c\\x00 d\\ud800 <&]]>"
    hound.write("mine.py", f"def op(n: int):\n    raise SystemError('{message}')\n")
    hound.run("fuzz", "mine", "--calls", 20, status=1)
    failure = ElementTree.parse(hound.json("report", status=1)["junit"]).find(".//failure")
    assert failure.get("message").startswith("a\ufffd b\ufffd c")
    assert failure.get("message").endswith("<&]]>")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param("a." * 40_000 + "a = 1", "must be a string", id="deep key"),
        pytest.param("[" + "a." * 130_000 + "a]", "must be a string", id="deep table"),
        ('format = "1"', "without quotes"),
        ("format = true", "whole number"),
        ("format = [1]", "whole number"),
        ("format = 0", "whole number"),
        ("format = 2", "Upgrade"),
    ],
)
def test_a_bad_configuration_gets_the_right_advice(hound, text, message):
    hound.write("tensorhound.toml", text)
    assert message in hound.run("findings", status=2).stderr


def test_a_tilde_in_the_configuration_is_the_home_folder(hound):
    hound.environment["HOME"] = str(hound.folder / "home")
    hound.write("home/list", API)
    hound.write("home/known", "format 1\n")
    hound.write(
        "tensorhound.toml", 'workspace = "~/space"\nbaseline = "~/known"\ntargets = ["@~/list"]'
    )
    hound.run("fuzz", "--calls", 10, status=0)
    assert (hound.folder / "home/space/workspace.db").exists()
    assert not (hound.folder / "~").exists()


@pytest.mark.parametrize("typo", ["planted_ops.suond", "planted_op.sound"])
def test_rules_for_a_mistyped_api_are_refused(hound, typo):
    hound.write("r", f"api {typo}(x: tensor)\n")
    for command in ("fuzz", "sample"):
        assert f"Did you mean {API}?" in hound.run(command, API, "--rules", "r", status=2).stderr
    call = json.dumps({"api": API, "args": [{"tensor": TENSOR}]})
    assert "Did you mean" in hound.run("filter", "--rules", "r", stdin=call, status=2).stderr


def test_rules_for_another_api_are_said_to_go_unused(hound):
    hound.write("r", "api planted_ops.blend(x: tensor)\n")
    warning = hound.run("fuzz", API, "--calls", 10, "--rules", "r", status=0).stderr
    assert "planted_ops.blend go unused" in warning


@pytest.mark.parametrize(
    ("call", "meant"),
    [
        ({"args": [{"tensor": {"dtpye": "int8", "shape": [2]}}]}, "dtype"),
        ({"args": [{"tensor": TENSOR}], "kwagrs": {"axis": 9}}, "kwargs"),
        ({"kwargs": {"x": [{"tensr": TENSOR}]}}, "tensor"),
    ],
)
def test_a_mistyped_key_in_a_call_is_refused(hound, call, meant):
    line = json.dumps({"api": API, **call})
    advice = f'Did you mean "{meant}"?'
    assert advice in hound.run("filter", "--using", "rules", stdin=line, status=2).stderr
    hound.write("calls", line)
    assert advice in hound.run("learn", API, "--examples", "calls", status=2).stderr


def test_a_generators_own_key_is_kept_with_one_warning(hound):
    lines = 3 * (json.dumps({"id": 1, "api": API, "args": [{"tensor": TENSOR}]}) + "\n")
    result = hound.run("filter", "--using", "rules", stdin=lines, status=0)
    assert (result.stdout, result.stderr.count('"id"')) == (lines, 1)


def test_a_message_names_the_true_cause(hound):
    hound.run("learn", API, status=0)
    hound.write("file", "")
    assert "Not a directory" in hound.run("report", "-o", "file/below", status=2).stderr
    assert "Is a directory" in hound.run("fuzz", "@.", status=2).stderr

    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (12, 12))

    with hound.start("fuzz", API, "--calls", 10, preexec_fn=few_descriptors) as engine:
        assert "Too many open files" in engine.communicate()[1]
    assert engine.returncode == 2


def test_a_function_whose_name_is_not_ascii_is_localised(hound):
    hound.write("pack/__init__.py", "def π(n):\n    return 1 / n\ndef other(n):\n    return n\n")
    hound.write("bug.py", "import pack\npack.other(1)\npack.π(0)\n")
    ranking = hound.json("localize", "bug.py", "--time", "4s", status=0)
    assert ranking["functions"][0]["name"].endswith("π")
