"""`--against` and `--also` need another copy of the code under test, and say which one it was."""

import sys

import pytest

SOUND = "def op(n: int):\n    return n\n"
ABORTS = "import os\ndef op(n: int):\n    return os.abort() if n == 2 else n\n"


def interpreter(hound, name, search_path):
    python = hound.write(
        name, f'#!/bin/sh\nPYTHONPATH="{hound.folder / search_path}" exec "{sys.executable}" "$@"\n'
    )
    python.chmod(0o755)
    return python


@pytest.mark.parametrize(
    ("home", "cause"), [(".", "loads the very copy of pkg"), ("src", "No module named 'pkg'")]
)
def test_an_interpreter_without_its_own_copy_gives_no_pass(hound, home, cause):
    hound.write(f"{home}/pkg/__init__.py", SOUND)
    hound.environment["PYTHONPATH"] = str(hound.folder / "src")
    bare = interpreter(hound, "bare", "empty")
    refusal = hound.run("fuzz", "pkg.op", "--calls", 60, "--against", bare, status=2).stderr
    assert cause in refusal
    hound.write(f"{home}/pkg/__init__.py", ABORTS)
    hound.run("fuzz", "pkg.op", "--calls", 60, status=1)
    replayed = hound.run("replay", "--also", bare, status=1 if home == "." else 2)
    assert cause in replayed.stdout + replayed.stderr


def test_a_library_is_not_compared_with_itself(hound):
    flags = ("--calls", 60, "--oracles", "version", "--against", sys.executable)
    assert "very copy of numpy" in hound.run("fuzz", "numpy.sign", *flags, status=2).stderr


def test_each_package_needs_its_copy(hound):
    for path in ("first.py", "second.py", "base/first.py"):
        hound.write(path, SOUND)
    flags = ("--calls", 200, "--oracles", "version", "--against", interpreter(hound, "b", "base"))
    assert hound.json("fuzz", "first", *flags, status=0)["apis"][0]["comparisons"]["version"] > 0
    refusal = hound.run("fuzz", "first", "second", "--jobs", 1, *flags, status=2).stderr
    assert "very copy of second" in refusal


@pytest.mark.parametrize("version", ["1.0", ""])
def test_a_regression_is_named_by_the_users_package(hound, version):
    heading = f"__version__ = {version!r}\n"
    hound.write("pkg/__init__.py", heading + ABORTS)
    hound.write("base/pkg/__init__.py", heading + SOUND)
    hound.run("fuzz", "pkg.op", "--calls", 60, status=1)
    printed = hound.run("replay", "--also", interpreter(hound, "b", "base"), status=1).stdout
    assert f"regression: it passes in pkg {version or f'at {hound.folder}/base/pkg'}\n" in printed
