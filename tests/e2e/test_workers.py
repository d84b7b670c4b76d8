"""Whatever fuzzed code does, it stays in its worker."""

import contextlib
import json
import signal
import socket
import time
from pathlib import Path

import pytest


def trace_of(hound, api, *flags, status=0):
    usual = ("--calls", 60, "--oracles", "crash", "--learn-time", "5s", "--trace", "t")
    result = hound.run("fuzz", api, *usual, *flags, status=status)
    return result, [json.loads(line) for line in (hound.folder / "t").read_text().splitlines()]


def without_learning(hound, api):
    (hound.folder / "r").write_text(f"api {api}(n: int)\nrequire n in [1, 2, 3]\n")
    return ("--rules", "r", "--invalid-share", 0, "--allow-side-effects")


@pytest.mark.parametrize("name", ["chatter", "quits", "glutton", "orphan"])
def test_misbehaviour_is_pinned_on_its_call_and_the_run_goes_on(hound, name):
    api = f"unruly_ops.{name}"
    _, calls = trace_of(hound, api, *without_learning(hound, api))
    assert len(calls) == 60
    accepted = [call["accepted"] for call in calls]
    assert accepted == [call["args"][0] != 2 for call in calls]
    assert True in accepted[accepted.index(False) :]


def test_only_the_scratch_folder_can_be_written(hound):
    victim = hound.folder / "precious"
    victim.write_text("intact")
    hound.environment["UNRULY_FILE"] = str(victim)
    result, calls = trace_of(hound, "unruly_ops.scratch", "--allow-side-effects")
    if "no Landlock" in result.stderr:
        pytest.skip("this kernel has no Landlock")
    assert any(call["accepted"] for call in calls)
    assert not (hound.folder / "here.txt").exists()
    result, _ = trace_of(hound, "unruly_ops.scribble", "--allow-side-effects", status=2)
    assert "PermissionError" in result.stderr
    assert victim.read_text() == "intact"


def test_nothing_outside_can_be_deleted(hound):
    victim = hound.folder / "folder/precious"
    victim.parent.mkdir()
    victim.write_text("intact")
    hound.environment["UNRULY_FILE"] = str(victim)
    result, calls = trace_of(hound, "unruly_ops.vandal", "--allow-side-effects")
    if "no Landlock" in result.stderr:
        pytest.skip("this kernel has no Landlock")
    assert any(call["accepted"] for call in calls)
    assert victim.read_text() == "intact"


def test_a_call_that_ignores_signals_is_ended_and_the_run_goes_on(hound):
    api = "unruly_ops.stubborn"
    flags = ("--calls", 60, "--oracles", "crash", *without_learning(hound, api))
    report = hound.json("fuzz", api, *flags, status=1)
    assert [each["kind"] for each in report["findings"]] == ["hang"]
    assert report["apis"][0]["calls"] == 60


def test_there_is_no_network(hound):
    with socket.create_server(("127.0.0.1", 0)) as server:
        hound.environment["UNRULY_PORT"] = str(server.getsockname()[1])
        result, _ = trace_of(hound, "unruly_ops.dial", "--allow-side-effects", status=2)
        assert "PermissionError" in result.stderr
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_apis_with_side_effects_are_left_out_with_the_reason(hound):
    hound.environment["UNRULY_PORT"] = "0"
    names = ["numpy.savez", "unruly_ops.scratch", "unruly_ops.dial"]
    report = hound.json("fuzz", *names, "planted_ops.sound", "--calls", 400, status=2)
    reasons = {each["name"]: each["reason"] for each in report["skipped"]}
    assert "touches files (its parameter 'file')" in reasons[names[0]]
    assert "writes files" in reasons[names[1]]
    assert "uses the network" in reasons[names[2]]
    assert [api["name"] for api in report["apis"]] == ["planted_ops.sound"]


def processes_marked(mark):
    found = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            if mark.encode() in environment.read_bytes():
                found.append(environment.parent.name)
    return found


def wait_until(condition):
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


def test_nothing_outlives_a_killed_engine(hound):
    temporary = hound.folder / "temporary"
    temporary.mkdir()
    hound.environment["TMPDIR"] = str(temporary)
    api = "unruly_ops.daemon"
    with hound.start("fuzz", api, "--jobs", 1, *without_learning(hound, api)) as engine:
        # The engine, the jail, the fork parent, its child, and the daemon that the call left.
        wait_until(lambda: len(processes_marked(str(temporary))) >= 5)
        engine.kill()
    wait_until(lambda: not processes_marked(str(temporary)))
    assert list(temporary.iterdir()) == []


def test_interrupt_ends_with_a_summary(hound):
    trace = hound.folder / "t"
    flags = ("--time", "1h", "--oracles", "crash", "--trace", trace)
    with hound.start("fuzz", "planted_ops.sound", *flags) as engine:
        wait_until(lambda: trace.exists() and trace.stat().st_size > 0)
        engine.send_signal(signal.SIGINT)
        stdout, _ = engine.communicate(timeout=60)
    assert engine.returncode == 0
    assert "0 findings from" in stdout
