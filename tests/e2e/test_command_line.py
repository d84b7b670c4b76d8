"""What users type, and what they see."""

import contextlib
import json
import os
import pty

import pytest

RULES = "# Mine\napi planted_ops.sound(x: tensor, axis: int = 0)\n\n  require rank(x) == 5\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fuzz planted_ops.blned", "Did you mean planted_ops.blend?"),
        ("fuzz numpy.linlag.inv", "Did you mean numpy.linalg.inv?"),
        ("fuzz planted_ops.zz*", "holds nothing to call"),
        ("fuzz a;b", "is not a target"),
        ("fuzz @missing.txt", "cannot read the target list missing.txt"),
        ("fuzz no_such_library.add", "No module named 'no_such_library'"),
        ("fuzz planted_ops.sound --import absent", "cannot import absent"),
        ("fuzz planted_ops.sound --python /no/python", "no Python interpreter at /no/python"),
        ("fuzz planted_ops.sound --python /bin/true", "Python 3.8 or later"),
        ("fuzz planted_ops.sound --time soon", "such as 90s, 10m or 8h"),
        ("fuzz planted_ops.sound --time 0s", "such as 90s, 10m or 8h"),
        ("fuzz planted_ops.sound --time 1m --calls 5", "excludes"),
        ("fuzz planted_ops.sound --jobs 0", "from 1 to 1024"),
        ("fuzz planted_ops.sound --dtypes flaot32", "Did you mean float32?"),
        ("fuzz planted_ops.sound --oracles luck", "no oracle 'luck'"),
        ("fuzz planted_ops.sound --sede 3", "Did you mean --seed?"),
        ("fuzz planted_ops.sound --rules missing", "cannot read the rule file missing"),
        ("fuzz numpy.savez", "nothing could be tested"),
        ("fuz planted_ops.sound", "Did you mean fuzz?"),
        ("replay abc", "there is no workspace"),
    ],
)
def test_mistake_gets_one_clear_message(hound, arguments, message):
    result = hound.run(*arguments.split(), status=2)
    assert result.stdout == ""
    (line,) = result.stderr.splitlines()
    assert message in line


@pytest.mark.parametrize("command", ["rules --check", "fuzz planted_ops.sound --rules"])
def test_bad_rule_file_is_pointed_at(hound, command):
    (hound.folder / "my.rules").write_text(RULES.replace("rank(x)", "rank(y)"))
    result = hound.run(*command.split(), "my.rules", status=2)
    assert result.stderr.startswith("tensorhound: my.rules:4:16: planted_ops.sound has no param")


def test_contradictory_rules_fail_the_check(hound):
    (hound.folder / "my.rules").write_text(RULES + "require rank(x) == 1")
    assert "contradict" in hound.run("rules", "--check", "my.rules", status=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_work_as_editors_save_them(hound, encoding):
    (hound.folder / "my.rules").write_bytes(RULES.replace("\n", "\r\n").encode(encoding))
    (hound.folder / "list").write_bytes(
        "planted_ops.sound  # kept\r\n\r\nplanted_ops.gone\r\n".encode(encoding)
    )
    result = hound.run("sample", "@list", "--rules", "my.rules", "-n", 50, status=0)
    calls = [json.loads(line) for line in result.stdout.splitlines()]
    assert [len(call["args"][0]["tensor"]["shape"]) for call in calls] == [5] * 50


def test_printed_rules_are_a_rule_file(hound):
    printed = hound.run("rules", "planted_ops.sound", status=0).stdout
    assert "is out of range for rank" in printed
    (hound.folder / "my.rules").write_text(printed)
    assert "is sound" in hound.run("rules", "--check", "my.rules", status=0).stdout


def test_terminal_gets_a_live_line_and_a_pipe_gets_none(hound):
    hound.environment["TERM"] = "xterm"
    arguments = ("fuzz", "planted_ops.sound", "--time", "4s", "--json")
    screen, terminal = pty.openpty()
    shown = b""
    with hound.start(*arguments, stderr=terminal) as engine:
        os.close(terminal)
        with contextlib.suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
        assert json.load(engine.stdout)["findings"] == []
    os.close(screen)
    for part in (b"\r\x1b[K", b" left | ", b"calls/s", b"% valid", b"0 findings"):
        assert part in shown
    assert "\x1b" not in hound.run(*arguments, status=0).stderr
