"""A known bug hides no other, and a baseline is the user's file."""

import pytest

KERNEL = """import numpy as np

def doubled(x: np.ndarray):
    assert isinstance(x, np.ndarray) and x.dtype in (np.float16, np.float32) and x.ndim == 1
    return x * 2

def op(x: np.ndarray):
    y = doubled(x)
    y[1024:] = 0
    if {}:
        y += 1
    return y
"""
FUZZ = (
    *("fuzz", "mine.op", "--reference", "mine:doubled", "--oracles", "reference"),
    *("--calls", 600, "--max-elements", 4096, "--no-coverage", "--baseline", "known"),
)


@pytest.mark.parametrize(
    "worse", ["True", pytest.param("x.dtype == np.float16", marks=pytest.mark.slow)]
)
def test_a_kernel_that_gets_worse_has_a_new_finding(hound, worse):
    hound.write("mine.py", KERNEL.format("False"))
    hound.write("known", "")
    (first,) = hound.json(*FUZZ, status=1)["findings"]
    hound.run("findings", "--write-baseline", "known", status=0)
    assert "size>=1025" in (hound.folder / "known").read_text()
    hound.run(*FUZZ, "--strict", status=0)
    hound.run(*FUZZ, "--workspace", "other", "--seed", 5, status=0)

    hound.write("mine.py", KERNEL.format(worse))
    findings = hound.json(*FUZZ, status=1)["findings"]
    assert [each["id"] for each in findings if each["known"]] == [first["id"]]
    hound.run(*FUZZ, "--workspace", "fresh", status=1)


@pytest.fixture
def crashed(hound):
    hound.write("mine.py", "import os\ndef op(n: int):\n    if n == 3:\n        os.abort()\n")
    hound.run("fuzz", "mine", "--calls", 300, "--oracles", "crash", "--no-coverage", status=1)
    return hound


def test_a_baseline_that_is_a_link_stays_one(crashed):
    shared = crashed.write("team/known", "# ours\n")
    (crashed.folder / "known").symlink_to("team/known")
    crashed.run("findings", "--write-baseline", "known", status=0)
    assert (crashed.folder / "known").is_symlink()
    assert "SIGABRT" in shared.read_text()


def test_a_file_that_is_no_baseline_is_left_alone(crashed):
    text = "# Notes\n\n| a | b |\n|---|---|\n"
    notes = crashed.write("NOTES.md", text)
    assert "NOTES.md:3" in crashed.run("findings", "--write-baseline", notes, status=2).stderr
    assert notes.read_text() == text
