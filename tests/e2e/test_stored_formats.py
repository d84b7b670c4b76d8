"""All that each release wrote or accepted, as tests/fixtures/record.py recorded it."""

import contextlib
import importlib.util
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, ROOT

FIXTURES = ROOT / "tests/fixtures"
FIRST, SECOND = FIXTURES / "release-1", FIXTURES / "release-2"
since_the_second = pytest.mark.parametrize("release", [SECOND], ids=["release-2"])

spec = importlib.util.spec_from_file_location("record", ROOT / "tests/fixtures/record.py")
record = importlib.util.module_from_spec(spec)
spec.loader.exec_module(record)


@pytest.fixture(params=[FIRST, SECOND], ids=lambda path: path.name)
def release(request):
    return request.param


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text())


def open_in(release):
    return [x for x in recorded(release, "findings") if x["state"] in ("confirmed", "pending")]


@pytest.fixture
def old(hound, release):
    """Its checkout in another place, with the workspace and the scripts that it left."""
    shutil.copytree(ROOT / "tests/fixtures/project", hound.folder, dirs_exist_ok=True)
    os.utime(hound.folder / "stored_ops.py", ns=(record.CHANGED_AT, record.CHANGED_AT))
    shutil.copy(release / "baseline", hound.folder)
    (hound.folder / ".tensorhound").mkdir()
    path = shutil.copyfile(release / "workspace.db", hound.folder / ".tensorhound/workspace.db")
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
def test_every_finding_is_there_with_its_id_and_its_fields(old, release, is_migrated):
    database = old.folder / ".tensorhound/workspace.db"
    before = database.read_bytes()
    if is_migrated:
        old.run("fuzz", "stored_ops.sound", "--calls", 1, status=0)
    findings = old.json("findings", "--all", "--baseline", "baseline", status=0)["findings"]
    by_id = {each["id"]: each for each in findings}
    assert len(findings) == len(recorded(release, "findings"))
    for then in recorded(release, "findings"):
        now = by_id[then["id"]]
        if release == FIRST:
            now["fingerprint"] = now["fingerprint_v1"]
        keys = then.keys() - {"reproducer", "known"}
        assert {key: now[key] for key in keys} == {key: then[key] for key in keys}
    assert (database.read_bytes() != before) == is_migrated


def test_its_baseline_holds_each_of_its_confirmed_findings(old, release):
    findings = old.json("findings", "--baseline", "baseline", status=0)["findings"]
    confirmed = {x["id"] for x in open_in(release) if x["state"] == "confirmed"}
    assert confirmed <= {each["id"] for each in findings if each["known"]}


def test_a_migration_keeps_every_row(old, release):
    tables = ["findings", "sightings", "rules", "classifiers", "corpus", "totals", "timeline"]
    tables += ["inconclusive", "support", "reviews"] * (release != FIRST)

    def rows(path):
        with contextlib.closing(sqlite3.connect(path)) as database:
            return [database.execute(f"SELECT count(*) FROM {x}").fetchone()[0] for x in tables]

    old.run("filter", status=0)
    assert rows(old.folder / ".tensorhound/workspace.db") == rows(release / "workspace.db")
    assert all(rows(release / "workspace.db"))


@since_the_second
def test_its_cases_are_read(old, release):
    """A finding's call, its APIs and its layer come from its case alone."""
    old.run("filter", status=0)
    now = {x["id"]: x for x in old.json("findings", "--all", status=1)["findings"]}
    then = recorded(release, "findings")
    for key in ("call", "apis", "where"):
        assert any(each[key] for each in then)
        assert [now[each["id"]][key] for each in then] == [each[key] for each in then]


@since_the_second
def test_its_reviews_and_its_table_of_a_device_are_reported(old, release):
    paths = old.json("report", status=1)
    assert Path(paths["support"]).read_text() == (release / "support.csv").read_text()
    page = Path(paths["html"]).read_text()
    assert "overflowing differs from eager mode by more than rounding in float16" in page
    assert "<figcaption>bfloat16, backward: " in page


@pytest.mark.parametrize(
    ("state", "result", "status"),
    [
        ("", "fails", 1),
        ("fixed", "fixed", 0),
        ("missing", "cannot tell", 2),
        ("refusing", "cannot tell", 2),
    ],
)
def test_its_scripts_tell_a_fix_from_a_broken_api(old, release, state, result, status):
    ids = [each["id"] for each in open_in(release) if each["api"].startswith("stored_ops.")]
    old.environment["STORED_STATE"] = state
    assert results(old, ids, status) == dict.fromkeys(ids, result)
    if result == "cannot tell":
        for name in ids:
            script = old.folder / f".tensorhound/findings/finding_{name}.py"
            assert old.plain_python(script).returncode == 125


@since_the_second
@pytest.mark.parametrize(("state", "result", "status"), [("", "fails", 1), ("fixed", "fixed", 0)])
def test_its_scripts_of_kernels_and_compilers_tell_a_fix(old, release, state, result, status):
    apis = ("stored_kernels.", "torch.tanh", "stored_layers.py:squashing")
    ids = [each["id"] for each in open_in(release) if each["api"].startswith(apis)]
    old.environment["STORED_STATE"] = state
    assert list(results(old, ids, status).values()) == [result] * 6


@since_the_second
@pytest.mark.parametrize(
    "command",
    [
        "fuzz stored_kernels.softplus --oracles precision --calls 1500",
        "fuzz stored_kernels.blocked_double --reference stored_kernels:plain_double "
        "--oracles reference --calls 1500",
        "programs torch.tanh --compiler stored_compilers:swaps --calls 6 --length 2 --no-coverage",
        "models nets/stored_layers.py:squashing --as-is --modes compiled "
        "--compiler stored_compilers:swaps",
    ],
    ids=["imprecise", "reference", "programs", "as-is"],
)
def test_a_bug_that_is_found_afresh_stays_known(old, command):
    flags = ("--baseline", "baseline", "--workspace", "fresh", "--jobs", 1)
    (found,) = old.json(*command.split(), *flags, status=0)["findings"]
    assert found["known"]


@pytest.mark.parametrize("release", [FIRST], ids=["release-1"])
def test_the_script_of_a_model_moves_with_its_file(old, release):
    ids = [each["id"] for each in open_in(release) if each["api"] == "stored_net.py:build"]
    assert list(results(old, ids, status=1).values()) == ["fails"]
    old.environment["STORED_STATE"] = "fixed"
    assert list(results(old, ids, status=0).values()) == ["fixed"]
    shutil.rmtree(old.folder / "nets")
    assert list(results(old, ids, status=2).values()) == ["cannot tell"]


@pytest.mark.parametrize("workspace", [".tensorhound", "fresh"])
def test_its_baseline_keeps_a_run_green_before_and_after_an_upgrade(old, release, workspace):
    names = ("aborts", "asserts", "scrambles", "widens", "overreads", "pads")
    apis = ["pk.a.pool1d", *(f"stored_ops.{name}" for name in names)]
    flags = ("--baseline", "baseline", "--workspace", workspace)
    findings = old.json("fuzz", *apis, "--calls", 1500 * len(apis), *flags, status=0)["findings"]
    assert {each["api"] for each in findings} == set(apis)
    if workspace == ".tensorhound":
        assert {each["id"] for each in findings} == {
            x["id"] for x in open_in(release) if x["api"] in apis
        }
    old.run("findings", "--upgrade-baseline", "baseline", *flags[2:], status=0)
    assert "version 1" not in old.run("findings", *flags, status=0).stderr


@pytest.mark.parametrize("release", [FIRST], ids=["release-1"])
def test_rules_that_release_1_stored_by_the_time_of_a_file_are_learned_again(old):
    """Only that release went by the time. Rules that are stored by a file's content are used."""
    (api,) = old.json("fuzz", "stored_ops.sound", "--calls", 10, status=0)["apis"]
    assert (api["learning"]["source"], api["cumulative"]["calls"]) == ("learned", 1510)


@since_the_second
def test_its_rules_and_its_classifier_are_used(old, release):
    calls = (release / "calls.jsonl").read_text()
    result = old.run("filter", "--using", "classifier", stdin=calls, status=0)
    assert result.stdout == (release / "kept.jsonl").read_text()
    assert result.stderr.startswith("Kept")
    (api,) = old.json("fuzz", "stored_ops.sound", "--calls", 10, status=0)["apis"]
    assert (api["learning"]["source"], api["cumulative"]["calls"]) == ("workspace", 1510)
    assert old.run("rules", api["name"], status=0).stdout == (release / "sound.rules").read_text()


def test_its_files_are_read(old, release):
    old.write("more.txt", "stored_ops.save_file\n")
    flags = ("--config", release / "tensorhound.toml", "--rules", release / "sound.rules")
    report = old.json("fuzz", *flags, "--examples", release / "calls.jsonl", status=0)
    assert [(api["calls"], api["learning"]["source"]) for api in report["apis"]] == [(200, "file")]
    assert report["skipped"][0]["reason"] == "it is excluded"


def test_its_flags_are_still_there(release):
    now = record.flags_of(BUILD / "bin/tensorhound")
    for command, flags in recorded(release, "flags").items():
        assert set(flags) <= set(now[command])


@since_the_second
def test_the_commands_of_its_docs_are_still_accepted(old, release):
    then = recorded(release, "commands")
    now = {x: record.without_python(BUILD / "bin/tensorhound", old.folder, x) for x in then}
    assert now == then


def test_the_json_fields_of_every_release_are_still_there(hound):
    shutil.copytree(FIXTURES / "project", hound.folder, dirs_exist_ok=True)
    today = record.Release(BUILD / "bin/tensorhound", hound.folder)
    record.print_every_document(today)
    for release in (FIRST, SECOND):
        for command, fields in recorded(release, "fields").items():
            missing = set(fields) - today.fields[command]
            # Which of the rarer dtypes a short run meets is a matter of chance.
            assert {x for x in missing if ".abacus." not in x or "float32" in x} == set(), command


def test_a_program_for_its_python_module_still_runs(old, release):
    environment = {**old.environment, "PYTHONPATH": f"{ROOT / 'python'}{os.pathsep}{old.folder}"}
    (program,) = release.glob("uses_*.py")
    assert subprocess.call([sys.executable, program], cwd=old.folder, env=environment) == 0
