"""What a run could not test or compare is said, and never passes for clean."""

import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import BAD, GOOD

BROKEN = "def broken(n: int):\n    import missing_ext\n"
FINE = "def fine(n: int):\n    return n\n"
CAUSE = "ModuleNotFoundError: No module named 'missing_ext'"
RETURNS = 'return x.ravel(order="K").reshape(x.shape) * 2'


def test_a_run_without_a_valid_call_is_an_error(hound):
    hound.write("mine.py", BROKEN)
    for _ in range(2):  # the second run finds the outcome of learning in the workspace
        assert CAUSE in hound.run("fuzz", "mine", "--calls", 200, status=2).stderr
    assert CAUSE in hound.json("fuzz", "mine", "--time", "2s", status=2)["apis"][0]["untested"]


def junit_of(hound, *flags, status):
    path = hound.json("report", *flags, status=status)["junit"]
    cases = ElementTree.parse(path).getroot()[0]
    return {case.get("classname"): [each.tag for each in case] for case in cases}


def test_an_untested_function_is_a_gap_everywhere_until_it_is_accepted(hound):
    hound.write("mine.py", BROKEN + FINE)
    fuzz = ("fuzz", "mine", "--calls", 400)
    result = hound.run(*fuzz, status=2)
    assert any("untested, mine.broken" in x and CAUSE in x for x in result.stdout.splitlines())
    assert "mine.broken" in result.stderr
    assert result.stderr.count("No module named") == 1
    assert "mine.broken" in hound.run("findings", status=2).stderr
    assert junit_of(hound, status=2) == {"mine.fine": [], "mine.broken": ["error"]}
    page = Path(hound.json("report", status=2)["html"]).read_text()
    assert "<b>untested</b>: no call was accepted" in page

    hound.run("findings", "--write-baseline", "known", status=0)
    hound.run(*fuzz, "--baseline", "known", "--strict", status=0)
    assert junit_of(hound, "--baseline", "known", status=0)["mine.broken"] == ["skipped"]

    hound.run(*fuzz, "--strict", "--exclude", "mine.broken", status=0)
    hound.write("missing_ext.py", "")
    hound.run(*fuzz, "--strict", status=0)
    assert junit_of(hound, status=0) == {"mine.fine": [], "mine.broken": []}


def test_a_function_that_stops_working_is_a_gap(hound):
    hound.write("mine.py", FINE + FINE.replace("fine", "other"))
    hound.run("fuzz", "mine", "--calls", 400, status=0)
    hound.write("mine.py", FINE + "def other(n: int):\n    return m\n")
    (gap,) = hound.json("fuzz", "mine", "--calls", 400, status=2)["gaps"]
    assert (gap["target"], "NameError" in gap["cause"]) == ("mine.other", True)


def test_a_librarys_api_is_a_gap_only_by_name_or_under_strict(hound):
    flags = ("numpy.cbrt", "--calls", 200, "--oracles", "crash", "--no-coverage")
    (gap,) = hound.json("fuzz", "numpy.savetx?", *flags, status=0)["gaps"]
    assert gap["target"] == "numpy.savetxt"
    hound.run("fuzz", "numpy.savetx?", *flags, "--strict", status=2)
    hound.run("fuzz", "numpy.savetxt", *flags, status=2)


def test_a_target_without_a_turn_is_a_gap(hound):
    hound.write("mine.py", "".join(FINE.replace("fine", f"op{n:03}") for n in range(500)))
    report = hound.json("fuzz", "mine", "--time", "3s", "--no-coverage", status=2)
    assert "gap|mine.op499|turn" in [gap["line"] for gap in report["gaps"]]


def test_a_pending_failure_is_a_gap_everywhere(hound):
    # Only its script hangs, and for longer than the run lasts.
    hound.write(
        "slow.py",
        "import os, time\n"
        "if 'PYTHONHASHSEED' not in os.environ:\n    time.sleep(600)\n"
        "def op(n: int):\n    if n == 3:\n        os.abort()\n",
    )
    hound.environment.pop("PYTHONHASHSEED", None)
    report = hound.json("fuzz", "slow", "--time", "3s", "--jobs", 1, status=2)
    assert (report["findings"], len(report["pending"])) == ([], 1)
    assert "SIGABRT" in hound.run("findings", status=2).stderr
    assert junit_of(hound, status=2) == {"slow.op": ["error"]}


def test_a_slow_kernel_is_compared_however_short_the_run(hound):
    hound.write(
        "mine.py",
        "import time, numpy as np\n"
        "def right(x: np.ndarray):\n    assert x.dtype == np.float32 and x.size\n    return x * 2\n"
        "def op(x: np.ndarray):\n    y = right(x + 0.5)\n    time.sleep(0.5)\n    return y\n",
    )
    flags = ("--reference", "mine:right", "--time", "6s", "--jobs", 1, "--fail-fast", "--seed", 3)
    assert hound.json("fuzz", "mine.op", *flags, status=1)["findings"][0]["oracle"] == "reference"


def test_an_oracle_that_was_asked_for_must_compare(hound):
    hound.write("mine.py", GOOD + "def refuses(x):\n    raise ValueError('never')\n")
    fuzz = ("fuzz", "mine.op", "--calls", 200, "--no-coverage")
    assert "`gradient`" in hound.run(*fuzz, "--oracles", "layout,gradient", status=2).stderr
    hound.run(*fuzz, "--reference", "mine:refuses", status=2)


def test_a_function_that_returns_nothing_is_judged_by_what_it_writes(hound):
    in_place = BAD.replace(RETURNS, 'x[...] = x.ravel(order="K").reshape(x.shape).copy()')
    hound.write("mine.py", in_place)
    (finding,) = hound.json("fuzz", "mine.op", "--calls", 500, status=1)["findings"]
    assert finding["title"] == "writes what depends on the memory layout"


def test_agreeing_on_empty_results_earns_no_pass(hound):
    hound.write("mine.py", BAD.replace(RETURNS, "return x.ravel()[:0]"))
    assert "no result was compared" in hound.run("fuzz", "mine", "--calls", 300, status=2).stderr


def test_a_single_call_on_an_empty_tensor_is_not_all_that_is_compared(hound):
    report = hound.json("fuzz", "planted_ops.sound", "--calls", 1, "--seed", 13, status=0)
    assert report["apis"][0]["canaries"]["caught"] > 0


def test_the_judge_shows_that_it_can_see(hound):
    hound.write("mine.py", GOOD)
    (api,) = hound.json("fuzz", "mine.op", "--calls", 2000, "--no-coverage", status=0)["apis"]
    assert api["canaries"]["caught"] > api["canaries"]["planted"] / 2


def test_a_judge_that_would_excuse_anything_gives_no_pass(hound):
    # One rounding step of its input changes every digit of its result.
    hound.write(
        "mine.py",
        "import numpy as np\n"
        "def op(x: np.ndarray):\n"
        "    assert x.dtype == np.float32 and x.size and 1 <= x.min() and x.max() < 100\n"
        "    return np.sin(x.astype(float) * 1e12).astype(np.float32)\n",
    )
    flags = ("--reference", "mine:op", "--oracles", "reference", "--calls", 500, "--no-coverage")
    (gap,) = hound.json("fuzz", "mine.op", *flags, status=2)["gaps"]
    assert gap["missing"] == "canary of reference"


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


def test_a_result_that_cannot_be_compared_is_a_gap(hound):
    hound.write("mine.py", "class Box: pass\n" + BAD.replace(RETURNS, "return Box()") + FINE)
    fuzz = ("fuzz", "mine.op", "mine.fine", "--calls", 1000)
    reason = "a result of type Box cannot be compared"
    apis = {api["name"]: api for api in hound.json(*fuzz, status=2)["apis"]}
    assert apis["mine.op"]["inconclusive"][reason] > 0
    assert sum(apis["mine.op"]["comparisons"].values()) == 0

    assert f"mine.op: no result was compared: {reason}" in hound.run(*fuzz, status=2).stderr
    assert junit_of(hound, status=2) == {"mine.op": ["error"], "mine.fine": []}
    hound.run(*fuzz, "--oracles", "crash", status=0)
    against_itself = ("--reference", "mine:op", "--calls", 300)
    assert reason in hound.run("fuzz", "mine.op", *against_itself, status=2).stderr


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
