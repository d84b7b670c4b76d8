"""Kernels and interpreters that differ from the usual ones."""

import os
import shutil
import subprocess

import pytest

NEW_PYTHON = os.environ.get("TENSORHOUND_TEST_PYTHON_3_14") or shutil.which("python3.14")


def test_a_kernel_that_ignores_limits_on_memory_is_named(hound):
    """As gVisor does."""
    source = hound.write("ignoring.c", "int setrlimit(int kind, void* limit) { return 0; }\n")
    shim = hound.folder / "ignoring.so"
    subprocess.run(["gcc", "-shared", "-fPIC", source, "-o", shim], check=True)
    command = ("fuzz", "planted_ops.sound", "--calls", 9, "--oracles", "crash")
    assert "--memory" not in hound.run(*command, status=0).stderr
    hound.environment["LD_PRELOAD"] = str(shim)
    assert "does not enforce --memory" in hound.run(*command, status=0).stderr


def test_models_run_where_the_kernel_reports_no_peak_memory(hound):
    """As under gVisor."""
    hound.write(
        "without_peak.py",
        "import builtins, io\n"
        "usual = builtins.open\n"
        "def opening(path, *args, **kwargs):\n"
        "    file = usual(path, *args, **kwargs)\n"
        "    if path != '/proc/self/status': return file\n"
        "    return io.StringIO(file.read().replace('VmHWM', 'Other'))\n"
        "builtins.open = opening\n",
    )
    flags = ("--mutants", 2, "--modes", "eager", "--import", "without_peak")
    assert "`peak` is off" in hound.run("models", "textcnn", *flags, status=0).stderr


@pytest.mark.skipif(not NEW_PYTHON, reason="Python 3.14 is not installed")
def test_an_annotation_that_names_what_was_never_imported_is_read_as_text(hound):
    hound.write(
        "lazy.py",
        "import typing\n"
        "if typing.TYPE_CHECKING:\n"
        "    from collections.abc import Sequence\n"
        "def total(sizes: Sequence[int]): return sum(sizes)\n",
    )
    printed = hound.run("rules", "lazy.total", "--python", NEW_PYTHON, status=0).stdout
    assert "sizes: tuple[int]" in printed
