"""What a run could not test or compare is said, and never passes for clean."""

import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import BAD

BROKEN = "def broken(n: int):\n    import missing_ext\n"
FINE = "def fine(n: int):\n    return n\n"
CAUSE = "ModuleNotFoundError: No module named 'missing_ext'"
RETURNS = 'return x.ravel(order="K").reshape(x.shape) * 2'


def test_a_run_without_a_valid_call_is_an_error(hound):
    hound.write("mine.py", BROKEN)
    for _ in range(2):  # the second run finds the outcome of learning in the workspace
        assert CAUSE in hound.run("fuzz", "mine", "--calls", 200, status=2).stderr
    assert CAUSE in hound.json("fuzz", "mine", "--time", "2s", status=2)["apis"][0]["untested"]


def test_an_untested_api_is_shown_as_such_everywhere(hound):
    hound.write("mine.py", BROKEN + FINE)
    fuzz = ("fuzz", "mine", "--calls", 400)
    summary = hound.run(*fuzz, status=0).stdout
    assert any("untested, mine.broken" in x and CAUSE in x for x in summary.splitlines())
    paths = hound.json("report", status=0)
    cases = {x.get("classname"): list(x) for x in ElementTree.parse(paths["junit"]).getroot()[0]}
    assert cases["mine.fine"] == []
    assert [(x.tag, CAUSE in x.get("message")) for x in cases["mine.broken"]] == [("skipped", True)]
    assert "<b>untested</b>: no call was accepted" in Path(paths["html"]).read_text()

    assert "mine.broken" in hound.run(*fuzz, "--strict", status=2).stderr
    hound.run(*fuzz, "--strict", "--exclude", "mine.broken", status=0)
    hound.write("missing_ext.py", "")
    hound.run(*fuzz, "--strict", status=0)
    assert "untested" not in Path(hound.json("report", status=0)["junit"]).read_text()


def test_strict_fails_on_a_skipped_target_and_on_a_pending_finding(hound):
    hound.write("mine.py", FINE + "def save_file(path: str):\n    open('x', 'w')\n")
    assert "mine.save_file" in hound.run("fuzz", "mine", "--calls", 9, "--strict", status=2).stderr
    # Only its script hangs, and for longer than the run lasts.
    hound.write(
        "slow.py",
        "import os, time\n"
        "if 'PYTHONHASHSEED' not in os.environ:\n    time.sleep(600)\n"
        "def op(n: int):\n    if n == 3:\n        os.abort()\n",
    )
    hound.environment.pop("PYTHONHASHSEED", None)
    report = hound.json("fuzz", "slow", "--time", "3s", "--jobs", 1, "--strict", status=2)
    assert (report["findings"], len(report["pending"])) == ([], 1)
    assert "pending: SIGABRT" in Path(hound.json("report", status=0)["junit"]).read_text()


def test_a_known_finding_does_not_cover_for_an_api_that_no_longer_runs(hound):
    hound.write("mine.py", BAD)
    fuzz = ("fuzz", "mine", "--calls", 150, "--oracles", "layout")
    hound.run(*fuzz, status=1)
    hound.run("findings", "--write-baseline", "known", status=0)
    hound.run(*fuzz, "--baseline", "known", "--strict", status=0)
    hound.write("mine.py", BAD.replace(RETURNS, "import missing_ext"))
    assert "nothing could be tested" in hound.run(*fuzz, "--baseline", "known", status=2).stderr


def assert_found(hound, api):
    report = hound.json("fuzz", api, "--calls", 100, "--oracles", "layout", status=1)
    assert hound.plain_python(report["findings"][0]["reproducer"]).returncode == 1


@pytest.mark.parametrize(
    "name",
    ["call", "leaves", "describe", "elements", "inputs", "want", "got", "x", "len", "call.inputs"],
)
def test_the_name_of_a_module_hides_nothing(hound, name):
    hound.write(name.replace(".", "/") + ".py", BAD)
    assert_found(hound, name + ".op")


@pytest.mark.parametrize("name", ["numpy", "sys", "call", "float"])
def test_the_name_of_a_parameter_hides_nothing(hound, name):
    wrapper = f"def wrapper({name}: np.ndarray, other: np.ndarray):\n    return op({name})\n"
    hound.write("mine.py", BAD + wrapper)
    assert_found(hound, "mine.wrapper")


@pytest.mark.parametrize(
    "wrapped",
    [
        "dataclasses.make_dataclass('Out', ['y'])(y)",
        "(each for each in [y])",
        "itertools.repeat(y)",
        "types.SimpleNamespace(y=y)",
        "types.MappingProxyType({'y': [y]})",
        "collections.deque([y])",
    ],
)
def test_what_holds_a_result_hides_nothing(hound, wrapped):
    imports = "import collections, dataclasses, itertools, types\n"
    hound.write("mine.py", imports + BAD.replace("return", "y =") + f"    return {wrapped}\n")
    assert_found(hound, "mine.op")


def test_a_crash_inside_a_generator_is_found(hound):
    hound.write("mine.py", "import os\ndef op(n: int):\n    yield os.abort() if n == 3 else n\n")
    (finding,) = hound.json("fuzz", "mine", "--calls", 300, status=1)["findings"]
    assert hound.plain_python(finding["reproducer"]).returncode == -6


def test_a_result_that_cannot_be_compared_is_counted_and_named(hound):
    hound.write("mine.py", "class Box: pass\n" + BAD.replace(RETURNS, "return Box()") + FINE)
    fuzz = ("fuzz", "mine.op", "mine.fine", "--calls", 1000)
    reason = "a result of type Box cannot be compared"
    apis = {api["name"]: api for api in hound.json(*fuzz, status=0)["apis"]}
    assert apis["mine.op"]["inconclusive"][reason] > 0
    assert sum(apis["mine.op"]["comparisons"].values()) == 0
    result = hound.run(*fuzz, status=0)
    assert f"no result of mine.op was compared: {reason}" in result.stderr
    assert reason in result.stdout
    assert reason in Path(hound.json("report", status=0)["html"]).read_text()
    assert "no result" not in hound.run(*fuzz, "--oracles", "crash", status=0).stderr


def test_what_an_earlier_call_printed_does_not_excuse_a_crash(hound):
    hound.write(
        "mine.py",
        "import os\n"
        "def op(n: int):\n"
        "    if n == 3:\n        os.abort()\n"
        "    print('warning: std::bad_alloc was caught')\n",
    )
    hound.write("r", "api mine.op(n: int)\n")
    result = hound.run("fuzz", "mine", "--calls", 300, "--rules", "r", status=1)
    assert "not counted as a bug" not in result.stderr


def test_an_earlier_failed_allocation_does_not_excuse_a_crash(hound):
    hound.write(
        "mine.py",
        "import ctypes, os\n"
        "errno = ctypes.CDLL(None).__errno_location\n"
        "errno.restype = ctypes.POINTER(ctypes.c_int)\n"
        "errno, calls = errno(), []\n"
        "def op(n: int):\n"
        "    calls.append(n)\n"
        "    if calls[-2:] == [3, 3]:\n        ctypes.string_at(0)\n"
        "    errno[0] = 12\n",
    )
    (finding,) = hound.json("fuzz", "mine", "--calls", 3000, status=1)["findings"]
    assert finding["symptom"] == "SIGSEGV"


def test_a_full_coverage_log_is_reported(hound):
    hound.write(
        "many/__init__.py",
        "sources = [compile('pass', f'{__path__[0]}/{n}.py', 'exec') for n in range(4200)]\n"
        "def op(n: int):\n    while sources:\n        exec(sources.pop())\n",
    )
    flags = ("--calls", 50, "--oracles", "crash")
    assert "coverage log is full" in hound.run("fuzz", "many.op", *flags, status=0).stderr


def test_stored_rules_go_by_the_content_of_a_file_and_not_by_its_time(hound):
    def source_of_rules():
        return hound.json("fuzz", "mine", "--calls", 9, status=0)["apis"][0]["learning"]["source"]

    module = hound.write("mine.py", FINE)
    assert source_of_rules() == "learned"
    os.utime(module, (1, 1))
    assert source_of_rules() == "workspace"
    hound.write("mine.py", FINE.replace("return n", "return -n"))
    os.utime(module, (1, 1))
    assert source_of_rules() == "learned"
