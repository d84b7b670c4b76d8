"""The configuration file, `doctor`, help and installation."""

import re
import subprocess

import pytest
from conftest import BUILD

CONFIG = """format = 1
targets = ["planted_ops.*"]
exclude = ["planted_ops.p*", "planted_ops.c*", "planted_ops.Scale"]
time = "1h"
max_elements = 8

[fuzz]
calls = 70
oracles = ["crash"]
"""


def test_the_file_gives_defaults_and_flags_win(hound):
    (hound.folder / "tensorhound.toml").write_text(CONFIG)
    report = hound.json("fuzz", "--exclude", "planted_ops.blend", status=0)
    assert [(api["name"], api["calls"]) for api in report["apis"]] == [("planted_ops.sound", 70)]
    assert {each["reason"] for each in report["skipped"]} == {"it is excluded"}
    (api,) = hound.json("fuzz", "planted_ops.sound", "--calls", 30, status=0)["apis"]
    assert (api["calls"], api["cumulative"]["calls"]) == (30, 100)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nexlcude = []", "tensorhound.toml:2: 'exlcude' is not a key. Did you mean exclude?"),
        ("[fuz]\ntime = '1m'", "[fuz] is not a command. Did you mean fuzz?"),
        ("[report]\ncalls = 1", "'calls' is not a key"),
        ("llm-url = 'http://127.0.0.1:1'", "'llm-url' is not a key"),
        ("jobs = 0", "tensorhound.toml:1: --jobs"),
        ("time = 10m", "text needs quotes"),
        ("format = 2", "Upgrade"),
        ("jobs = " + "[" * 5000, "nest"),
        ("", "name a target"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_in_the_file_is_pointed_at(hound, text, message):
    (hound.folder / "tensorhound.toml").write_text(text)
    assert message in hound.run("fuzz", status=2).stderr


def test_every_command_has_an_example(hound):
    listed = hound.run("--help", status=0).stdout.partition("Subcommands:")[2]
    commands = re.findall(r"^  (\w+)", listed, re.MULTILINE)
    assert len(commands) == 16
    for command in commands:
        assert re.search(
            f"Example: .*tensorhound {command}", hound.run(command, "--help", status=0).stdout
        )


def test_the_doctor_names_a_next_step_for_each_problem(hound):
    for package in ("tensorflow", "jax"):
        (hound.folder / f"{package}.py").write_text("raise ImportError('broken')")
    hound.environment.update(CXX="/no/compiler", PYTHONPATH=str(hound.folder))
    checks = {each["name"]: each for each in hound.json("doctor", status=0)["checks"]}
    assert [checks[name]["status"] for name in ("interpreter", "torch")] == ["ok", "ok"]
    assert "Install it again" in checks["jax"]["next_step"]
    assert "set CXX" in checks["compiler"]["next_step"]
    assert "--python" in hound.run("doctor", "--python", "/no/python", status=2).stdout


def test_an_installation_carries_its_libraries_and_hunts(hound):
    prefix = hound.folder / "prefix"
    subprocess.run(
        ["cmake", "--install", BUILD, "--prefix", prefix], check=True, stdout=subprocess.DEVNULL
    )
    program = prefix / "bin/tensorhound"
    for helper in (
        program,
        prefix / "libexec/tensorhound/jail",
        prefix / "libexec/tensorhound/agent.so",
    ):
        linked = re.findall(r"(\S+) => (\S+)", subprocess.check_output(["ldd", helper], text=True))
        outside = {name.partition(".")[0] for name, path in linked if str(prefix) not in path}
        assert outside <= {"libc", "libgcc_s", "libm", "libpthread", "libresolv", "libstdc++"}
    command = [program, "fuzz", "planted_ops.pool_alias", "--calls", "300"]
    result = subprocess.run(
        command,
        cwd=hound.folder,
        env=hound.environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 1, result.stderr
    assert "SIGSEGV in kernels::read_row" in result.stdout
