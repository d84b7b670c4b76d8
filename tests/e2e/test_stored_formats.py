"""All that release 1 wrote or accepted. tests/fixtures/record.py recorded it with that release."""

import contextlib
import importlib.util
import json
import os
import shutil
import sqlite3
import subprocess
import sys

import numpy as np
import pytest
from conftest import BUILD, ROOT

RELEASE = ROOT / "tests/fixtures/release-1"
STORED = json.loads((RELEASE / "findings.json").read_text())
OPEN = [each for each in STORED if each["state"] in ("confirmed", "pending")]
OF_CALLS = [each["id"] for each in OPEN if each["api"].startswith("stored_ops.")]

spec = importlib.util.spec_from_file_location("record", ROOT / "tests/fixtures/record.py")
record = importlib.util.module_from_spec(spec)
spec.loader.exec_module(record)


@pytest.fixture
def old(hound):
    """Its checkout in another place, with the workspace and the scripts that it left."""
    shutil.copytree(ROOT / "tests/fixtures/project", hound.folder, dirs_exist_ok=True)
    os.utime(hound.folder / "stored_ops.py", ns=(record.CHANGED_AT, record.CHANGED_AT))
    shutil.copy(RELEASE / "baseline", hound.folder)
    (hound.folder / ".tensorhound").mkdir()
    path = shutil.copyfile(RELEASE / "workspace.db", hound.folder / ".tensorhound/workspace.db")
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        for name, script in database.execute("SELECT id, script FROM findings"):
            hound.write(f".tensorhound/findings/finding_{name}.py", script)
        for table in ("rules", "classifiers"):  # as if this NumPy had been installed then
            database.execute(
                f"UPDATE {table} SET setting = ? || substr(setting, -17)",
                [f"numpy {np.__version__}"],
            )
    return hound


def results(hound, ids, status):
    return {x["id"]: x["result"] for x in hound.json("replay", *ids, status=status)["findings"]}


@pytest.mark.parametrize("is_migrated", [False, True])
def test_every_finding_is_there_with_its_id_and_its_fields(old, is_migrated):
    database = old.folder / ".tensorhound/workspace.db"
    before = database.read_bytes()
    if is_migrated:
        old.run("fuzz", "stored_ops.sound", "--calls", 1, status=0)
    findings = old.json("findings", "--all", "--baseline", "baseline", status=0)["findings"]
    assert len(findings) == len(STORED)
    by_id = {each["id"]: each for each in findings}
    for then in STORED:
        now = by_id[then["id"]]
        now["fingerprint"] = now["fingerprint_v1"]
        assert all(now[key] == then[key] for key in then.keys() - {"reproducer", "known"})
    assert (database.read_bytes() != before) == is_migrated


def test_a_migration_keeps_every_row(old):
    def rows(path):
        with contextlib.closing(sqlite3.connect(path)) as database:
            tables = (
                "findings",
                "sightings",
                "rules",
                "classifiers",
                "corpus",
                "totals",
                "timeline",
            )
            return [database.execute(f"SELECT count(*) FROM {x}").fetchone()[0] for x in tables]

    old.run("filter", status=0)
    assert rows(old.folder / ".tensorhound/workspace.db") == rows(RELEASE / "workspace.db")
    assert all(rows(RELEASE / "workspace.db"))


@pytest.mark.parametrize(
    ("state", "result", "status"),
    [
        ("", "fails", 1),
        ("fixed", "fixed", 0),
        ("missing", "cannot tell", 2),
        ("refusing", "cannot tell", 2),
    ],
)
def test_its_scripts_tell_a_fix_from_a_broken_api(old, state, result, status):
    old.environment["STORED_STATE"] = state
    assert results(old, OF_CALLS, status) == dict.fromkeys(OF_CALLS, result)
    if result == "cannot tell":
        for name in OF_CALLS:
            script = old.folder / f".tensorhound/findings/finding_{name}.py"
            assert old.plain_python(script).returncode == 125


def test_the_script_of_a_model_moves_with_its_file(old):
    ids = [each["id"] for each in OPEN if each["api"] == "stored_net.py:build"]
    assert list(results(old, ids, status=1).values()) == ["fails"]
    old.environment["STORED_STATE"] = "fixed"
    assert list(results(old, ids, status=0).values()) == ["fixed"]
    shutil.rmtree(old.folder / "nets")
    assert list(results(old, ids, status=2).values()) == ["cannot tell"]


@pytest.mark.parametrize("workspace", [".tensorhound", "fresh"])
def test_its_baseline_keeps_a_run_green_before_and_after_an_upgrade(old, workspace):
    names = ("aborts", "asserts", "scrambles", "widens", "overreads", "pads")
    apis = ["pk.a.pool1d", *(f"stored_ops.{name}" for name in names)]
    flags = ("--baseline", "baseline", "--workspace", workspace)
    findings = old.json("fuzz", *apis, "--calls", 1500 * len(apis), *flags, status=0)["findings"]
    assert {each["api"] for each in findings} == set(apis)
    if workspace == ".tensorhound":
        assert {each["id"] for each in findings} == {x["id"] for x in OPEN if x["api"] in apis}
    old.run("findings", "--upgrade-baseline", "baseline", *flags[2:], status=0)
    assert "version 1" not in old.run("findings", *flags, status=0).stderr


def test_rules_that_release_1_stored_by_the_time_of_a_file_are_learned_again(old):
    """Only that release went by the time. Rules that are stored by a file's content are used."""
    (api,) = old.json("fuzz", "stored_ops.sound", "--calls", 10, status=0)["apis"]
    assert (api["learning"]["source"], api["cumulative"]["calls"]) == ("learned", 1510)


def test_its_files_are_read(old):
    old.write("more.txt", "stored_ops.save_file\n")
    flags = ("--config", RELEASE / "tensorhound.toml", "--rules", RELEASE / "sound.rules")
    report = old.json("fuzz", *flags, "--examples", RELEASE / "calls.jsonl", status=0)
    assert [(api["calls"], api["learning"]["source"]) for api in report["apis"]] == [(200, "file")]
    assert report["skipped"][0]["reason"] == "it is excluded"


def test_its_flags_are_still_there():
    now = record.flags_of(BUILD / "bin/tensorhound")
    for command, flags in json.loads((RELEASE / "flags.json").read_text()).items():
        assert set(flags) <= set(now[command])


def test_its_json_fields_are_still_there(old):
    release = record.Release(BUILD / "bin/tensorhound", old.folder)
    record.print_every_document(release)
    for command, fields in json.loads((RELEASE / "fields.json").read_text()).items():
        assert set(fields) - release.fields[command] == set(), command


def test_a_program_for_its_python_module_still_runs(old):
    environment = {**old.environment, "PYTHONPATH": f"{ROOT / 'python'}{os.pathsep}{old.folder}"}
    command = [sys.executable, RELEASE / "uses_module.py"]
    assert subprocess.call(command, cwd=old.folder, env=environment) == 0
