"""Kills, full disks, and runs that share a workspace."""

import contextlib
import json
import resource
import sqlite3
import subprocess

import pytest
from conftest import BUILD

BUGGY = ("planted_ops.pool_alias", "planted_ops.checked")


def test_an_announced_finding_survives_a_kill_and_the_next_run_finishes_it(hound):
    with hound.start("fuzz", BUGGY[0], "--time", "1h") as engine:
        announced = next(line.split()[1] for line in engine.stderr if line.startswith("saved"))
        engine.kill()
    with contextlib.closing(sqlite3.connect(hound.folder / ".tensorhound/workspace.db")) as stored:
        assert stored.execute("SELECT id FROM findings").fetchall() == [(announced,)]
    (finding,) = hound.json("fuzz", BUGGY[0], "--calls", 10, status=1)["findings"]
    assert finding["id"] == announced


def test_two_runs_share_a_workspace(hound):
    engines = [
        hound.start("fuzz", *BUGGY, "--calls", 4000, "--json", "--seed", seed) for seed in (1, 2)
    ]
    reports = [json.loads(engine.communicate()[0]) for engine in engines]
    assert [len(report["findings"]) for report in reports] == [2, 2]
    assert len(hound.json("findings", status=1)["findings"]) == 2
    (api,) = hound.json("fuzz", BUGGY[0], "--calls", 100, status=1)["apis"]
    assert api["cumulative"]["calls"] == 4100


def test_a_workspace_that_cannot_grow_keeps_what_it_has(hound):
    before = hound.json("fuzz", BUGGY[0], "--calls", 300, status=1)["findings"]
    command = [BUILD / "bin/tensorhound", "learn", "planted_ops.blend", "--classifier"]
    with subprocess.Popen(
        command, cwd=hound.folder, env=hound.environment, stderr=subprocess.PIPE, text=True
    ) as engine:
        # Not at once, since its shared memory counts as a file too.
        next(line for line in engine.stderr if line.startswith("saved"))
        resource.prlimit(engine.pid, resource.RLIMIT_FSIZE, (4096, 4096))
        errors = engine.stderr.read()
    assert engine.returncode == 2
    assert "Free some space" in errors
    after = hound.json("findings", status=1)["findings"]
    assert before[0] in after


def test_output_that_cannot_be_written_is_an_error_of_the_set_up(hound):
    hound.run("fuzz", BUGGY[0], "--calls", 300, status=1)
    # Printed at the end, and so long that it is printed in parts.
    for command in (["findings", "--json"], ["sample", "planted_ops.sound", "-n", 1000]):
        with open("/dev/full", "w") as full, hound.start(*command, stdout=full) as engine:
            assert "cannot write the output" in engine.stderr.read()
        assert engine.returncode == 2


ON_A_SMALL_DISK = """
mount -t tmpfs -o size=1m tmpfs disk && cd disk || exit 77
"$0" fuzz planted_ops.pool_alias --calls 300
"$0" findings --json >../before.json
cat /dev/zero >filler
"$0" fuzz planted_ops.checked --calls 2000 2>../fuzz.txt; echo $? >>../fuzz.txt
"$0" report 2>../report.txt; echo $? >>../report.txt
"$0" findings --json >../full.json
rm filler
"$0" fuzz planted_ops.checked --calls 2000
"$0" findings --json >../after.json
"""


def test_a_full_disk_destroys_nothing_and_the_next_run_goes_on(hound):
    (hound.folder / "disk").mkdir()
    own_mounts = ["unshare", "--map-root-user", "--mount"]
    command = [*own_mounts, "sh", "-c", ON_A_SMALL_DISK, BUILD / "bin/tensorhound"]
    if (
        subprocess.call([*own_mounts, "true"]) != 0
        or subprocess.call(command, cwd=hound.folder, env=hound.environment) == 77
    ):
        pytest.skip("this kernel does not let a user mount a small disk")
    for name in ("fuzz.txt", "report.txt"):
        *_, message, status = (hound.folder / name).read_text().splitlines()
        assert "space" in message
        assert status == "2"
    before, full, after = (
        json.loads((hound.folder / f"{name}.json").read_text())["findings"]
        for name in ("before", "full", "after")
    )
    assert full == before
    assert (len(before), len(after)) == (1, 2)
    assert before[0] in after


def test_damage_deep_in_a_workspace_is_not_written_over_and_findings_are_still_listed(hound):
    before = hound.json("fuzz", BUGGY[0], "--calls", 300, status=1)["findings"]
    path = hound.folder / ".tensorhound/workspace.db"
    with contextlib.closing(sqlite3.connect(path)) as database:
        (size,) = database.execute("PRAGMA page_size").fetchone()
        (page,) = database.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = 'timeline'"
        ).fetchone()
    damaged = bytearray(path.read_bytes())
    damaged[(page - 1) * size : page * size] = b"\xff" * size
    path.write_bytes(damaged)
    assert "damaged" in hound.run("fuzz", BUGGY[1], "--calls", 300, status=2).stderr
    assert path.read_bytes() == damaged
    assert hound.json("findings", status=1)["findings"] == before


def test_a_second_timed_run_tries_other_calls(hound):
    def first_calls():
        flags = ("--time", "2s", "--jobs", 1, "--no-coverage", "--trace", "t")
        hound.run("fuzz", "geometry.perimeter", "--rules", "r", *flags, status=0)
        return (hound.folder / "t").read_text().splitlines()[:16]

    (hound.folder / "r").write_text("api geometry.perimeter(width: int, height: int)\n")
    assert first_calls() != first_calls()


def test_a_second_run_starts_with_the_apis_that_the_first_did_not_reach(hound):
    (hound.folder / "many.py").write_text(
        "".join(f"def add{number}(n: int): return n + {number}\n" for number in range(40))
    )
    flags = ("--time", "4s", "--jobs", 1, "--oracles", "crash")
    first, second = (hound.json("fuzz", "many", *flags, status=2) for _ in range(2))
    fuzzed = {api["name"] for api in first["apis"] if api["calls"]}
    assert fuzzed
    assert second["apis"][0]["name"] not in fuzzed
