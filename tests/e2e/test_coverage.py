import ctypes
import hashlib
import json
import platform
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

TARGETS = Path(__file__).resolve().parents[1] / "targets"

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="breakpoints need x86-64")


def build(hound, *flags):
    library = hound.folder / "libbranches.so"
    command = ["g++", "-shared", "-fPIC", "-pthread", *flags, TARGETS / "branches.cc"]
    subprocess.run([*command, "-o", library], check=True)
    hound.environment["BRANCHES_LIBRARY"] = str(library)
    return library


def cover(hound, api="branch_ops.classify", status=0):
    flags = ("--calls", 2000, "--oracles", "crash", "--coverage", "c.json")
    report = hound.json("fuzz", api, *flags, status=status)
    return report, json.loads((hound.folder / "c.json").read_text())


def own_functions(coverage):
    listed = [each for each in coverage["functions"] if "shapes::" in each["name"]]
    by_name = {each["name"]: each for each in listed}
    assert len(by_name) == len(listed)
    return by_name


def test_functions_and_lines_agree_with_gcov(hound):
    build(hound, "-O0", "--coverage")
    script = "import branch_ops\nfor code in range(4): branch_ops.classify(code)"
    subprocess.run([sys.executable, "-c", script], env=hound.environment, check=True)
    (counts,) = hound.folder.glob("*.gcda")
    text = subprocess.check_output(["gcov", "--json-format", "--stdout", counts], cwd=hound.folder)
    (gcov,) = (each for each in json.loads(text)["files"] if each["file"].endswith("branches.cc"))
    ran = {line["line_number"] for line in gcov["lines"] if line["count"]}
    never_ran = {line["line_number"] for line in gcov["lines"]} - ran

    build(hound, "-O0", "-g")
    functions = own_functions(cover(hound)[1])
    assert set(functions) == {"shapes::classify", "shapes::clip", "shapes::on_thread"}
    assert {each["file"] for each in functions.values()} == {str(TARGETS / "branches.cc")}
    entered = {each["start_line"] for each in gcov["functions"] if each["execution_count"]}
    lines = {line for each in functions.values() for line in each["lines"]}
    assert entered - lines == {max(entered)}  # the C wrapper, which is outside the namespace
    assert not lines & never_ran
    # We know only the line where each block starts, so of the others ask for the branches' own.
    source = (TARGETS / "branches.cc").read_text().splitlines()
    branches = {line for line in ran if source[line - 1].startswith(("    case", "      result"))}
    assert len(branches) == 5
    assert branches <= lines


def test_an_optimised_library_is_named_without_debug_information_and_left_as_it_was(hound):
    library = build(hound, "-O2", "-fno-inline")
    before = hashlib.sha256(library.read_bytes()).digest()
    report, coverage = cover(hound)
    assert own_functions(coverage)["shapes::classify"]["blocks"] > 4
    assert own_functions(coverage)["shapes::classify"]["file"] == "branches.cc"
    assert report["coverage"]["blocks"] == sum(each["blocks"] for each in coverage["functions"])
    assert hashlib.sha256(library.read_bytes()).digest() == before
    assert list((hound.folder / "cache/tensorhound/symbols").iterdir())

    (python,) = coverage["python"]
    source = Path(python["file"]).read_text().splitlines()
    assert [source[line - 1].split()[0] for line in python["lines"]] == ["if"]


def test_a_stripped_library_has_the_same_blocks(hound):
    build(hound, "-O2", "-fvisibility-inlines-hidden")
    blocks = cover(hound)[0]["coverage"]["blocks"]
    build(hound, "-O2", "-fvisibility-inlines-hidden", "-s")
    report, coverage = cover(hound)
    assert abs(report["coverage"]["blocks"] - blocks) <= 2  # the thread's clean-up is a race
    assert any(each["name"].startswith("libbranches.so+0x") for each in coverage["functions"])


def test_a_library_that_a_call_loads_is_covered(hound):
    build(hound, "-O0")
    hound.environment["BRANCHES_LATE"] = "1"
    assert "shapes::on_thread" in own_functions(cover(hound)[1])


def test_what_a_crash_reached_is_kept(hound):
    _, coverage = cover(hound, "planted_ops.pool_alias", status=1)
    assert "kernels::read_row" in {each["name"] for each in coverage["functions"]}


def test_a_kernel_that_forbids_breakpoints_gets_a_warning(hound):
    build(hound, "-O0")
    set_mdwe, refuse_exec_gain, get_mdwe = 65, 1, 66
    prctl = ctypes.CDLL(None).prctl
    if prctl(get_mdwe, 0, 0, 0, 0) < 0:
        pytest.skip("this kernel cannot be asked to forbid writable code")
    arguments = ("fuzz", "branch_ops.classify", "--calls", 500, "--json")
    with hound.start(
        *arguments, preexec_fn=lambda: prctl(set_mdwe, refuse_exec_gain, 0, 0, 0)
    ) as run:
        stdout, stderr = run.communicate(timeout=120)
    assert "goes on without native coverage" in stderr
    report = json.loads(stdout)
    assert (report["apis"][0]["calls"], report["coverage"]["blocks"]) == (500, 0)


@pytest.mark.slow
def test_a_second_run_on_pytorch_starts_with_the_stored_corpus(hound):
    report, coverage = cover(hound, "torch.cumsum", status=0)
    assert report["coverage"]["blocks"] > report["coverage"]["functions"] > 100
    kernels = [
        each for each in coverage["functions"] if each["name"] == "at::native::cumsum_cpu_kernel"
    ]
    assert any("ReduceOpsKernel" in each["file"] for each in kernels)

    with sqlite3.connect(hound.folder / ".tensorhound/workspace.db") as database:
        corpus = [json.loads(call) for (call,) in database.execute("SELECT call FROM corpus")]
    hound.json(
        "fuzz",
        "torch.cumsum",
        "--calls",
        10,
        "--search",
        "guided",
        "--trace",
        "t",
        status=0,
    )
    first = [json.loads(line) for line in (hound.folder / "t").read_text().splitlines()]
    assert len(corpus) > 20
    assert [call["args"] for call in first[:20]] == [call["args"] for call in corpus[:20]]


@pytest.mark.parametrize(
    ("name", "flags"),
    [("masked", ()), ("masked", ("-fno-plt", "-Wl,-z,relro,-z,now")), ("unstacked", ())],
)
def test_code_that_blocks_all_signals_or_loses_their_stack_is_covered(hound, name, flags):
    library = hound.folder / "libmasked.so"
    command = ["g++", "-shared", "-fPIC", *flags, TARGETS / "masked.cc", "-o", library]
    subprocess.run(command, check=True)
    (hound.folder / "masked.py").write_text(
        f"import ctypes\n_library = ctypes.CDLL({str(library)!r})\n"
        f"def call(code: int): return _library.{name}_call(code % 4)\n"
    )
    _, coverage = cover(hound, "masked.call")
    assert "masked::inside" in {each["name"] for each in coverage["functions"]}
