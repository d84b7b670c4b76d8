"""Each oracle against its planted bug, the repaired twin, and results that may rightly vary."""

import subprocess
import sys
from pathlib import Path

import pytest

# By operator: the oracle that is to catch it, and words of the finding's title.
PLANTED = {
    "softplus": ("precision", "float64"),
    "variance": ("precision", "float64"),
    "row_sums": ("layout", "memory layout"),
    "double": ("vector", "length"),
    "running_sum": ("vmap", "under vmap"),
    "shift": ("variants", "in place"),
    "negate": ("variants", "strided out="),
    "halve": ("variants", "fake tensors"),
    "total": ("variants", "changes an input"),
    "cube_reverse": ("gradient", "wrong gradient"),
    "cube_forward": ("gradient", "forward mode"),
    "cube_second": ("gradient", "second derivative"),
    "tanh": ("independent", "tanh"),
    "shares": ("identity", "batch"),
    "checksum": ("memory", "past the end"),
    "pad": ("memory", "uninitialised"),
}
INNOCENT = (
    "noisy",
    "blank",
    "any_argmax",
    "ill_conditioned",
    "kinked",
    "guarded",
    "top_two",
    "rolled",
)
CONTRACTS = """
contract wrong_ops.top_two
  unordered 0 if is_none(is_sorted) or not is_sorted
contract wrong_ops.guarded
  reads_dtype
  own_gradient
"""
QUICK_ORACLES = "precision,layout,vector,vmap,variants,gradient,independent,identity,memory"


def fuzz(hound, names, *flags, status, calls=1000):
    apis = [f"wrong_ops.{name}" for name in names]
    budget = ("--calls", calls * len(apis), "--no-coverage", "--dtypes", "float32,float64")
    return hound.json(
        "fuzz", *apis, *budget, "--max-elements", 64, "--jobs", 1, *flags, status=status
    )


@pytest.fixture(scope="module")
def planted(module_hound):
    # Beside the others, `identity` gets a dozen comparisons, and its bug needs rows far apart.
    fuzz(module_hound, ["shares"], "--oracles", "identity", status=1, calls=3000)
    return fuzz(module_hound, PLANTED, "--oracles", QUICK_ORACLES, status=1)["findings"]


def finding_of(name, findings):
    oracle, words = PLANTED[name]
    own = [each for each in findings if each["api"] == f"wrong_ops.{name}"]
    matches = [each for each in own if each["oracle"] == oracle and words in each["title"]]
    assert matches, [each["title"] for each in own]
    return matches[0]


@pytest.mark.parametrize("name", PLANTED)
def test_each_planted_bug_is_caught_by_its_oracle(name, planted):
    finding = finding_of(name, planted)
    assert finding["kind"] == ("memory" if finding["oracle"] == "memory" else "wrong-result")


def test_a_loss_of_precision_is_explained_and_ranks_below_a_wrong_result(planted):
    wrong, imprecise = finding_of("shift", planted), finding_of("softplus", planted)
    assert (wrong["severity"], imprecise["severity"]) == ("wrong", "imprecise")
    assert "is inf, and should be" in imprecise["reason"]
    assert "leaves the dtype's range" in imprecise["reason"]
    assert planted.index(wrong) < planted.index(imprecise)


@pytest.mark.parametrize(("pair", "calls"), [("sum_bfloat16", 16000), ("layer_norm", 4000)])
def test_a_small_fault_is_caught_and_an_honest_rewrite_is_not(pair, calls, hound):
    flags = ("--oracles", "reference", "--reference", f"rewrites:{pair}", "--no-coverage")
    report = hound.json("fuzz", f"rewrites.{pair}_*", *flags, "--calls", calls, status=1)
    assert {each["api"] for each in report["findings"]} == {f"rewrites.{pair}_faulty"}
    assert all(api["comparisons"]["reference"] > 200 for api in report["apis"])
    assert all(len(Path(each["reproducer"]).read_text()) < 9000 for each in report["findings"])


@pytest.mark.parametrize("name", ["row_sums", "running_sum", "cube_reverse"])
def test_a_script_shows_both_values_until_the_bug_is_fixed(name, planted, hound):
    script = finding_of(name, planted)["reproducer"]
    result = hound.plain_python(script)
    assert result.returncode == 1
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["got", "want"]
    assert "WRONG RESULT" in result.stderr
    hound.environment["PLANTED_FIXED"] = "1"
    assert hound.plain_python(script).returncode == 0


def test_repaired_twins_and_varying_results_are_left_alone(hound):
    hound.environment["PLANTED_FIXED"] = "1"
    hound.write("contracts", CONTRACTS)
    flags = ("--oracles", QUICK_ORACLES, "--rules", "contracts", "--fail-on", "ordinary")
    report = fuzz(hound, [*PLANTED, *INNOCENT], *flags, status=0)
    # Squares of values near 1e19 leave the range of float32, which no repair here prevents.
    assert {each["api"] for each in report["findings"]} <= {"wrong_ops.variance"}
    assert report["gaps"] + report["pending"] == []
    compared = {api["name"].partition(".")[2]: api["comparisons"] for api in report["apis"]}
    excused = {api["name"].partition(".")[2]: api["inconclusive"] for api in report["apis"]}
    assert excused["kinked"]["the function has no slope here"] > 0
    assert excused["noisy"]["the result varies"] > 0
    assert all(compared[name][oracle] > 0 for name, (oracle, _) in PLANTED.items())


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        pytest.param("scale", ("--oracles", "compile"), marks=pytest.mark.slow),
        ("sine", ("--oracles", "reference", "--reference", "wrong_ops:true_sine")),
    ],
)
def test_compiled_code_and_a_reference_are_compared(name, flags, hound):
    (finding,) = fuzz(hound, [name], *flags, status=1, calls=200)["findings"]
    assert finding["oracle"] == flags[1]
    hound.environment["PLANTED_FIXED"] = "1"
    report = fuzz(hound, [name], *flags, status=0, calls=200)
    assert report["apis"][0]["comparisons"][flags[1]] > 0


def test_another_install_is_compared_and_the_script_carries_its_values(hound):
    other = hound.folder / "repaired"
    other.write_text(f'#!/bin/sh\nPLANTED_FIXED=1 exec "{sys.executable}" "$@"\n')
    other.chmod(0o755)
    flags = ("--oracles", "version", "--against", other)
    (finding,) = fuzz(hound, ["sine", "kinked"], *flags, status=1, calls=200)["findings"]
    assert (finding["api"], finding["oracle"]) == ("wrong_ops.sine", "version")
    assert hound.json("replay", "--python", other, status=0)["findings"][0]["result"] == "fixed"


@pytest.mark.slow
def test_a_device_is_compared_with_the_cpu(hound):
    flags = ("--oracles", "device", "--device")
    (finding,) = fuzz(hound, ["ported", "kinked"], *flags, "toy", status=1, calls=200)["findings"]
    assert (finding["api"], finding["oracle"]) == ("wrong_ops.ported", "device")
    refusal = hound.run("fuzz", "wrong_ops.ported", *flags, "nowhere", status=2).stderr
    assert "--device cannot be used" in refusal


def test_a_sanitizer_report_becomes_a_finding(hound):
    (hound.folder / "table.cc").write_text(
        'extern "C" int look_up(int index) {\n'
        "  int* table = new int[4]();\n"
        "  const int entry = table[index];\n"
        "  delete[] table;\n"
        "  return entry;\n"
        "}\n"
    )
    library = hound.folder / "libtable.so"
    command = ["g++", "-shared", "-fPIC", "-g", "-fsanitize=address", "table.cc", "-o", library]
    subprocess.run(command, cwd=hound.folder, check=True)
    runtime = subprocess.check_output(["g++", "-print-file-name=libasan.so"], text=True).strip()
    python = hound.folder / "sanitized"
    python.write_text(f'#!/bin/sh\nLD_PRELOAD="{runtime}" exec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    (hound.folder / "table.py").write_text(
        f"import ctypes\n_table = ctypes.CDLL({str(library)!r})\n"
        "def look_up(index: int): return _table.look_up(index % 5)\n"
    )
    flags = ("--python", python, "--calls", 200, "--oracles", "crash", "--no-coverage")
    (finding,) = hound.json("fuzz", "table.look_up", *flags, status=1)["findings"]
    assert finding["kind"] == "memory"
    assert "heap-buffer-overflow" in finding["title"]
