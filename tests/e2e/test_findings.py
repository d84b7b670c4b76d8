"""From a planted bug to its script, and the life of a finding in the workspace."""

import json
import signal
import sqlite3
from pathlib import Path

import pytest
from conftest import CLEAN_OR_FINDINGS


def test_sound_code_has_no_findings(hound):
    report = hound.json("fuzz", "planted_ops.sound", "--calls", 5000, status=0)
    (api,) = report["apis"]
    assert (api["name"], api["calls"], report["findings"]) == ("planted_ops.sound", 5000, [])
    assert 2500 < api["valid_calls"] < 5000
    assert api["seconds"] > 0


@pytest.mark.parametrize(
    ("api", "kind", "symptom", "status", "shrunk"),
    [
        ("pool", "crash", "SIGSEGV", -signal.SIGSEGV, '), 3, mode="mean")'),
        ("blend", "crash", "SIGABRT", -signal.SIGABRT, "), fast=True)"),
        ("checked", "assert", "SystemError", 1, 'checked(numpy.array(float("nan"), '),
        pytest.param(
            "countdown", "hang", "timeout", 1, "planted_ops.countdown(-3)", marks=pytest.mark.slow
        ),
        ("Scale", "crash", "exit status 3", 3, "planted_ops.Scale("),
    ],
)
def test_planted_bug_becomes_one_small_script(hound, api, kind, symptom, status, shrunk):
    report = hound.json(
        "fuzz", f"planted_ops.{api}", "--calls", 60000, "--oracles", "crash", status=1
    )
    (finding,) = report["findings"]
    assert (finding["kind"], finding["symptom"], finding["oracle"]) == (kind, symptom, "crash")
    script = Path(finding["reproducer"]).read_text()
    assert shrunk in script
    assert len(script) < 900
    assert hound.plain_python(finding["reproducer"]).returncode == status
    if api == "blend":
        assert finding["input"] == "invalid"
    hound.environment["PLANTED_FIXED"] = "1"
    assert hound.plain_python(finding["reproducer"]).returncode == 0


def test_one_native_bug_behind_two_apis_is_one_finding(hound):
    report = hound.json(
        "fuzz", "planted_ops.pool*", "--calls", 60000, "--oracles", "crash", status=1
    )
    (finding,) = report["findings"]
    assert finding["stack"][:2] == ["kernels::read_row", "planted_read_null"]


def test_stored_finding_keeps_the_run_red_until_it_is_fixed(hound):
    fuzz = ("fuzz", "planted_ops.pool", "--calls")
    (finding,) = hound.json(*fuzz, 60000, status=1)["findings"]
    assert hound.json("findings", status=1)["findings"] == [finding]
    assert hound.json(*fuzz, 1, status=1)["findings"] == [finding]
    assert hound.json("fuzz", "planted_ops.sound", "--calls", 50, status=0)["findings"] == []
    Path(finding["reproducer"]).unlink()
    assert "fails: SIGSEGV" in hound.run("replay", finding["id"][:4], status=1).stdout
    assert Path(finding["reproducer"]).exists()

    hound.environment["PLANTED_FIXED"] = "1"
    assert hound.json("replay", status=0)["findings"][0]["result"] == "fixed"
    assert hound.json(*fuzz, 50, status=0)["findings"] == []
    assert hound.json("findings", "--all", status=0)["findings"][0]["state"] == "fixed"

    del hound.environment["PYTHONPATH"]
    assert "cannot run the script" in hound.run("replay", finding["id"], status=2).stderr


def test_failure_met_while_learning_is_saved_and_confirmed_later(hound):
    hound.run("learn", "planted_ops.pool_alias", status=0)
    (pending,) = hound.json("findings", status=2)["findings"]
    assert pending["state"] == "pending"
    report = hound.json("fuzz", "planted_ops.pool_alias", "--calls", 1, status=1)
    assert [each["id"] for each in report["findings"]] == [pending["id"]]
    assert report["apis"][0]["learning"]["source"] == "workspace"


def test_one_seed_gives_the_same_calls(hound):
    def calls(*flags):
        targets = ("planted_ops.sound", "planted_ops.pool")
        hound.json(
            "fuzz", *targets, "--calls", 8000, "--trace", "t", *flags, status=CLEAN_OR_FINDINGS
        )
        lines = (hound.folder / "t").read_text().splitlines()
        return sorted(lines, key=lambda line: json.loads(line)["api"])

    first = calls("--seed", 5, "--jobs", 2)
    assert len(first) == 8000
    assert calls("--seed", 5, "--jobs", 1) == first
    assert calls("--seed", 5, "--workspace", "fresh") == first
    assert calls("--seed", 6) != first


def test_module_in_the_current_folder_is_found_by_its_script_too(hound):
    (hound.folder / "registers.py").write_text("import os\nos.environ['ARMED'] = '1'\n")
    (hound.folder / "mine.py").write_text(
        "import os\n"
        "def op(n: int):\n"
        "    if n == 2 and os.environ.get('ARMED'):\n"
        "        os.abort()\n"
    )
    report = hound.json("fuzz", "--import", "registers", "mine", "--calls", 500, status=1)
    (finding,) = report["findings"]
    assert hound.plain_python(finding["reproducer"]).returncode == -signal.SIGABRT


def test_newer_or_damaged_workspace_is_refused_and_left_alone(hound):
    hound.run("learn", "planted_ops.sound", status=0)
    database = hound.folder / ".tensorhound/workspace.db"
    connection = sqlite3.connect(database)
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    for content, advice in [(database.read_bytes(), "Upgrade"), (b"junk" * 999, "--workspace")]:
        database.write_bytes(content)
        assert advice in hound.run("fuzz", "planted_ops.sound", status=2).stderr
        assert database.read_bytes() == content


@pytest.mark.slow
def test_a_call_that_slowly_runs_out_of_memory_is_no_hang(hound):
    hound.run("fuzz", "unruly_ops.hoarder", "--calls", 200, "--oracles", "crash", status=0)
    (dismissed,) = hound.json("findings", "--all", status=0)["findings"]
    assert (dismissed["kind"], dismissed["state"]) == ("hang", "unreproduced")
