"""A package of someone else's adds a library and a device, through its entry points."""

import pytest
from conftest import ROOT

FLAGS = ("--calls", 300, "--max-elements", 16)


@pytest.fixture
def installed(hound):
    hound.environment["PYTHONPATH"] = str(ROOT / "tests/targets/outside")
    return hound


def test_an_added_library_is_learned_fuzzed_and_compared(installed):
    report = installed.json("fuzz", "toyarray.double", *FLAGS, "--oracles", "precision", status=1)
    assert report["apis"][0]["learning"]["rules"] > 0
    finding = report["findings"][0]
    assert (finding["library"], finding["got"][:7]) == ("toyarray 1.0", "float16")
    assert "WRONG RESULT" in installed.plain_python(finding["reproducer"]).stderr


def test_an_added_device_is_compared_with_the_cpu(installed):
    flags = (*FLAGS, "--oracles", "device", "--device")
    finding = installed.json("fuzz", "toyarray.shift", *flags, "abacus:1", status=1)["findings"][0]
    assert finding["title"].startswith("differs on abacus:1")
    assert "WRONG RESULT" in installed.plain_python(finding["reproducer"]).stderr
    assert "no devices" in installed.run("fuzz", "toyarray.shift", *flags, "other", status=2).stderr
