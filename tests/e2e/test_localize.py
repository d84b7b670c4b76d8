import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TARGETS = Path(__file__).resolve().parents[1] / "targets"

WRONG_AREA = (
    "import geometry\nheight = 500\nassert geometry.area(2, height) == 2 * min(height, 100)\n"
)


def localize(hound, script, *flags):
    (hound.folder / "bug.py").write_text(script)
    return hound.json("localize", "bug.py", "--time", "20s", *flags, status=0)


def test_a_fault_in_a_python_package_ranks_first(hound):
    report = localize(hound, WRONG_AREA)
    function, file, block = (report[level][0] for level in ("functions", "files", "blocks"))
    assert (function["name"], function["rank"]) == ("clamped", 1)
    assert (file["name"], file["rank"]) == (str(TARGETS / "geometry/numbers.py"), 1)
    assert (block["line"], block["rank"]) == (9, 1)
    assert "   1  " in hound.run("localize", "bug.py", status=0).stdout


@pytest.mark.slow
def test_what_every_compile_runs_is_cleared(hound):
    hound.write(
        "bug.py",
        "import torch\n"
        "got = torch.compile(lambda x: x.flip(0).cumsum(0))(torch.ones(4))\n"
        "assert got[-1] == 5\n",
    )
    report = hound.json("localize", "bug.py", "--time", "3m", "--sources", "human", status=0)
    first = {each["name"] for each in report["functions"][:30]}
    assert any("cumsum" in name or "scan" in name for name in first), first
    assert "compile_fx" not in first


def test_a_script_that_compiles_gets_the_stage_at_fault(hound):
    hound.write(
        "decompositions.py",
        "import torch._inductor.decomposition as inductor\n"
        "from torch import ops\n"
        "def negated(x): return x * 1\n"
        "inductor.register_decomposition([ops.aten.neg.default])(negated)\n",
    )
    hound.write(
        "bug.py",
        "import decompositions, torch\n"
        "negate = torch.compile(torch.neg, backend='aot_eager_decomp_partition')\n"
        "assert negate(torch.ones(1)) < 0\n",
    )
    report = hound.json("localize", "bug.py", "--sources", "rules", "--time", "60s", status=0)
    assert report["cause"] == "stage aot_eager_decomp_partition"
    names = [each["name"] for each in report["functions"]]
    assert names.index("negated") < names.index("aot_module_simplified")  # a passing stage runs it


@pytest.mark.slow
def test_a_compiled_finding_is_varied_as_a_case(hound):
    flags = ("--compiler", "faulty_backends:keeps_scalars", "--calls", 60, "--jobs", 1)
    (finding, *_) = hound.json("programs", "torch.mul", *flags, status=1)["findings"]
    report = hound.json("localize", finding["id"], "--sources", "rules", "--time", "3m", status=0)
    assert report["tests"]["rules"]["failing"] > 1
    assert str(TARGETS / "faulty_backends.py") in [each["name"] for each in report["files"][:5]]


def test_the_users_own_tests_clear_what_they_run(hound):
    (hound.folder / "test_it.py").write_text(
        "import geometry\n"
        "def test_passes(): assert geometry.area(2, 3) == 6\n"
        "def test_fails(): assert geometry.scale(200) == 200\n"
    )
    report = localize(hound, WRONG_AREA, "--sources", "human", "--tests", "test_it.py")
    assert report["tests"] == {"human": {"passing": 1, "failing": 0, "undecided": 0}}
    assert report["functions"][0]["name"] == "clamped"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="breakpoints need x86-64")
def test_a_fault_in_a_native_extension_ranks_first(hound):
    library = hound.folder / "liblookup.so"
    command = ["g++", "-shared", "-fPIC", "-g", TARGETS / "lookup.cc", "-o", library]
    subprocess.run(command, check=True)
    (hound.folder / "table.py").write_text(
        f"import ctypes\n_library = ctypes.CDLL({str(library)!r})\n"
        "def at(index: int): return _library.lookup_at(ctypes.c_int64(index))\n"
    )
    report = localize(hound, "import table\nindex = -1\nassert table.at(index) == index % 5 * 10\n")
    function = report["functions"][0]
    assert (function["name"], function["rank"]) == ("lookup::wrap", 1)
    assert (report["blocks"][0]["file"], report["blocks"][0]["line"]) == (
        str(TARGETS / "lookup.cc"),
        12,
    )


@pytest.mark.skipif(platform.machine() != "x86_64", reason="breakpoints need x86-64")
def test_a_helper_that_was_inlined_from_a_header_is_named(hound):
    (hound.folder / "wrap.h").write_text(
        "inline volatile int wraps;\n"
        "[[gnu::always_inline]] inline long wrap(long index) {\n"
        "  if (index < 0) { wraps = 1; return -index; }\n"
        "  return index % 5;\n"
        "}\n"
    )
    (hound.folder / "at.cc").write_text(
        '#include "wrap.h"\nextern "C" int at(long index) { return 10 * wrap(index); }\n'
    )
    library = hound.folder / "libat.so"
    command = ["g++", "-shared", "-fPIC", "-g", "-std=c++17", hound.folder / "at.cc", "-o", library]
    subprocess.run(command, check=True)
    (hound.folder / "table.py").write_text(
        f"import ctypes\n_library = ctypes.CDLL({str(library)!r})\n"
        "def at(index: int): return _library.at(ctypes.c_int64(index))\n"
    )
    report = localize(hound, "import table\nindex = -1\nassert table.at(index) == index % 5 * 10\n")
    first = report["functions"][0]
    assert (first["name"], Path(first["file"]).name) == ("wrap", "wrap.h")


def test_the_oracles_decide_the_neighbours_of_a_wrong_call(hound):
    (hound.folder / "scaling.py").write_text(
        "import torch\n"
        "def _gathered(x): return x.as_strided(x.shape, x.contiguous().stride())\n"
        "def _checked(x): return x.detach()\n"
        "def twice(x: torch.Tensor):\n"
        "    x = _checked(x)\n"
        "    return 2 * (x if x.is_contiguous() else _gathered(x))\n"
    )
    script = (
        "import torch, scaling\n"
        "x = torch.tensor([[1.0, 2, 3], [4, 5, 6]]).t()\n"
        "assert scaling.twice(x).tolist() == [[2, 8], [4, 10], [6, 12]]\n"
    )
    report = localize(hound, script, "--sources", "fuzzer")
    assert report["tests"]["fuzzer"]["failing"] > 0
    in_package = [x["name"] for x in report["functions"] if x["file"].endswith("scaling.py")]
    assert in_package[0] == "_gathered"


def test_fuzz_attaches_suspects_to_its_findings(hound):
    (hound.folder / "fragile.py").write_text(
        "import os\n"
        "def _give_up(): os.abort()\n"
        "def halve(n: int): return _give_up() if n == 3 else n // 2\n"
    )
    (finding,) = hound.json("fuzz", "fragile.halve", "--calls", 500, "--localize", status=1)[
        "findings"
    ]
    assert finding["suspects"][0].startswith("_give_up")
    assert hound.json("localize", finding["id"], status=0)["functions"][0]["name"] == "_give_up"


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("import geometry\ngeometry.area(1, 1)", "the script passes"),
        ("import geometry, random\ngeometry.area(1, 1)\nassert random.random() < 0.5", "sometimes"),
        ("import geometry\nwhile True: pass", "the script hangs"),
        ("import geometry\nif:", "does not parse (line 2"),
        ("import missing_library", "missing_library"),
    ],
)
def test_a_script_that_is_of_no_use_is_refused_with_the_reason(hound, script, words):
    (hound.folder / "bug.py").write_text(script)
    assert words in hound.run("localize", "bug.py", "--time", "6s", status=2).stderr


def test_a_good_release_decides_variations_with_a_written_out_value(hound):
    good = hound.folder / "good"
    shutil.copytree(TARGETS / "geometry", good / "geometry")
    with (good / "geometry/numbers.py").open("a") as numbers:
        numbers.write("\n\ndef clamped(size):\n    return min(size, 100)\n")
    python = good / "python"
    python.write_text(f'#!/bin/sh\nPYTHONPATH="{good}" exec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    script = "import geometry\narea = geometry.area(2, 500)\nassert area == 200\n"
    alone = localize(hound, script, "--sources", "rules")
    compared = localize(hound, script, "--sources", "rules", "--against", python)
    assert compared["tests"]["rules"]["passing"] > alone["tests"]["rules"]["passing"]
    assert compared["functions"][0]["name"] == "clamped"
    refusal = hound.run("localize", "bug.py", "--against", sys.executable, status=2).stderr
    assert "fails under --against too" in refusal
