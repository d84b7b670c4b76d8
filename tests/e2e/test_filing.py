"""What a user reads and files: short scripts, one entry for each cause, and other installs."""

import re
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def found(module_hound):
    flags = ("--calls", 3000, "--oracles", "layout")
    findings = module_hound.json("fuzz", "wrapped_bugs", *flags, status=1)["findings"]
    return {finding["api"].rpartition(".")[2]: finding for finding in findings}


def test_a_kernels_wrappers_share_its_group_and_another_bug_does_not(found):
    groups = {name: finding["group"] for name, finding in found.items()}
    assert groups["kernel"] == groups["wrapper"] == groups["shifted"] != groups["halved"]
    assert len({finding["id"] for finding in found.values()}) == 4


@pytest.mark.usefixtures("found")
def test_the_summary_the_report_and_the_drafts_have_one_entry_for_each_group(module_hound):
    listing = module_hound.run("findings", status=1).stdout
    assert (listing.count("findings/finding_"), listing.count(" also ")) == (2, 2)
    paths = module_hound.json("report", status=1)
    assert Path(paths["html"]).read_text().count("class=finding ") == 2
    drafts = [Path(path).read_text() for path in paths["issues"]]
    assert sorted("probably for the same cause" in draft for draft in drafts) == [False, True]


def test_a_wrong_results_script_is_short_and_uses_the_librarys_assertion(found, module_hound):
    script = Path(found["kernel"]["reproducer"]).read_text()
    assert len(script.splitlines()) <= 20
    assert "numpy.testing.assert_allclose" in script
    assert not re.search(r"\d\.\d{5}", script.partition("want =")[0])
    result = module_hound.plain_python(found["kernel"]["reproducer"])
    assert (result.returncode, "WRONG RESULT" in result.stderr) == (1, True)


def test_a_large_input_is_a_recipe(hound):
    hound.write(
        "mine.py",
        "import numpy as np\n"
        "def right(x: np.ndarray): return x.astype(float).cumsum()\n"
        "def op(x: np.ndarray):\n"
        "    y = right(x)\n"
        "    return y + (len(np.unique(y)) > 100 and len(np.unique(x)) > 100)\n",
    )
    flags = ("--reference", "mine:right", "--oracles", "reference", "--calls", 3000)
    finding = hound.json("fuzz", "mine.op", *flags, status=1)["findings"][0]
    script = Path(finding["reproducer"]).read_text()
    assert "range(" in script
    assert len(script) < 1500


def test_a_crashs_script_is_short(hound):
    hound.write(
        "lib/mine.py",
        "import os\nimport numpy as np\ndef op(x: np.ndarray): x.ndim == 2 and os.abort()",
    )
    hound.environment["PYTHONPATH"] = str(hound.folder / "lib")
    (finding,) = hound.json("fuzz", "mine.op", "--calls", 300, status=1)["findings"]
    assert len(Path(finding["reproducer"]).read_text().splitlines()) <= 14


def test_other_installs_tell_a_regression_from_an_old_bug(found, module_hound):
    flags = []
    for version, fixed in (("1.9", "1"), ("1.8", ""), ("2.10", "1"), ("2.1", "")):
        python = module_hound.write(
            f"python-{version}",
            f"#!/bin/sh\nPLANTED_VERSION={version} PLANTED_FIXED={fixed} "
            f'exec {sys.executable} "$@"',
        )
        python.chmod(0o755)
        flags += ["--also", python]
    (replayed,) = module_hound.json("replay", found["kernel"]["id"], *flags, status=1)["findings"]
    statuses = [each["status"] for each in replayed["also"]]
    assert statuses == ["regression", "old", "fixed there", "still there"]
    page = Path(module_hound.json("report", *flags[:2], status=1)["html"]).read_text()
    assert "regression: it passes in wrapped_bugs 1.9" in page
