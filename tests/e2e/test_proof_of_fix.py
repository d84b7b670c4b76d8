"""A finding counts as fixed only once its script has shown that, in the current checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BAD, GOOD, Tensorhound

FUZZ = ("fuzz", "mine.op", "--calls", 150, "--oracles", "layout")
HEAD = "def op(x):\n    "
CRASHES = "import os\ndef op(n: int):\n    if n == 3:\n        os.abort()\n"


@pytest.fixture(scope="module")
def found(module_hound):
    module_hound.write("mine.py", BAD)
    module_hound.json(*FUZZ, status=1)
    return module_hound.folder


@pytest.fixture
def moved(found, tmp_path):
    """A copy of the checkout with its workspace. The old one stays, with its bug."""
    shutil.copytree(found, tmp_path / "copy")
    return Tensorhound(tmp_path / "copy")


def results(hound, *flags, status):
    return {each["result"] for each in hound.json("replay", *flags, status=status)["findings"]}


def statuses(hound):
    scripts = hound.folder.glob(".tensorhound/findings/*.py")
    return {hound.plain_python(script).returncode for script in scripts}


@pytest.mark.parametrize(
    "source",
    [
        HEAD + "import missing_ext",
        HEAD + "pass",
        HEAD + "raise NotImplementedError",
        HEAD + "raise ValueError('no')",
        BAD.replace('x.dtype.kind != "f"', "not x.flags.c_contiguous"),
        "",
        "def op(:",
        None,
    ],
)
def test_a_broken_or_refusing_api_is_not_a_fixed_one(moved, source):
    moved.run("findings", "--write-baseline", "known", status=0)
    if source is None:
        (moved.folder / "mine.py").unlink()
    else:
        moved.write("mine.py", source)
    assert results(moved, status=2) == {"cannot tell"}
    assert results(moved, "--baseline", "known", status=2) == {"cannot tell"}
    assert statuses(moved) == {125}


def test_an_api_that_ends_the_script_early_is_not_a_fixed_one(moved):
    moved.write("mine.py", "import os\n" + HEAD + "os._exit(0)")
    assert results(moved, status=2) == {"cannot tell"}


def test_a_moved_workspace_tests_the_checkout_that_it_is_in(found, moved):
    assert (results(moved, status=1), statuses(moved)) == ({"fails"}, {1})
    report = moved.json("report", status=1)
    moved.write("mine.py", GOOD)
    assert (results(moved, status=0), statuses(moved)) == ({"fixed"}, {0})
    command = [sys.executable, "-m", "pytest", "-q", report["pytest"]]
    assert subprocess.call(command, cwd=moved.folder, env=moved.environment) == 0
    assert moved.json(*FUZZ, status=0)["findings"] == []
    assert results(Tensorhound(found), status=1) == {"fails"}


def test_a_script_finds_its_module_from_a_workspace_outside_the_checkout(tmp_path):
    hound = Tensorhound(tmp_path / "checkout")
    hound.write("mine.py", CRASHES)
    flags = ("--calls", 300, "--workspace", tmp_path / "cache/space")
    (finding,) = hound.json("fuzz", "mine", *flags, status=1)["findings"]
    assert str(tmp_path) not in Path(finding["reproducer"]).read_text()
    assert hound.plain_python(finding["reproducer"]).returncode == -6


@pytest.mark.parametrize("other", ["def op(x):\n    import missing_ext\n", ""])
def test_a_hunt_stays_red_until_a_finding_that_cannot_be_checked_is_closed(moved, other):
    moved.write("mine.py", other + "def fine(n: int):\n    return n\n")
    fuzz = ("fuzz", "mine", "--calls", 200)
    findings = moved.json(*fuzz, status=1)["findings"]
    assert {(each["state"], each["unchecked"]) for each in findings} == {("confirmed", True)}
    assert "--mark-fixed" in moved.run(*fuzz, status=1).stderr
    fixes = [f"--mark-fixed={each['id']}" for each in findings]
    moved.run("findings", *fixes, status=2 if "def op" in other else 0)
    moved.run(*fuzz, "--exclude", "mine.op", status=0)


@pytest.mark.parametrize(
    ("body", "result", "status"),
    [
        ("pass", "fixed", 0),
        ("if n == 3: raise ValueError('n must not be 3')", "fixed", 0),
        ("raise ValueError('nothing works')", "cannot tell", 125),
        ("if n == 3: import missing_ext", "cannot tell", 125),
        ("if n == 3: no_such_name", "cannot tell", 125),
    ],
)
def test_a_crash_is_fixed_by_refusing_only_if_other_calls_still_work(hound, body, result, status):
    hound.write("mine.py", CRASHES)
    hound.json("fuzz", "mine", "--calls", 300, status=1)
    hound.write("mine.py", f"def op(n):\n    {body}\n")
    assert results(hound, status=2 if status else 0) == {result}
    assert statuses(hound) == {status}


def test_an_interpreter_that_vanishes_leaves_the_finding_pending(hound):
    hound.write("mine.py", BAD)
    # It serves the workers, and is gone by the time of the first script.
    serve = f'case "$1" in */__main__.py) exec "{sys.executable}" "$@";; esac'
    python = hound.write("python", f"#!/bin/sh\n{serve}\nexec /gone/python\n")
    python.chmod(0o755)
    assert "cannot even start" in hound.run(*FUZZ, "--python", python, status=2).stderr
    (finding,) = hound.json("findings", "--all", status=2)["findings"]
    assert finding["state"] == "pending"
    assert finding["id"] in [each["id"] for each in hound.json(*FUZZ, status=1)["findings"]]


@pytest.mark.parametrize("command", [FUZZ, ("findings",), ("replay",), ("report",)])
@pytest.mark.parametrize("is_deleted", [False, True])
def test_scripts_without_their_database_are_an_error(moved, command, is_deleted):
    database = moved.folder / ".tensorhound/workspace.db"
    database.unlink() if is_deleted else database.write_bytes(b"")
    assert "has scripts of findings" in moved.run(*command, status=2).stderr
    assert statuses(moved) == {1}
