"""Where first calls and rules come from."""

import json
import signal
import subprocess
from pathlib import Path

import pytest

TARGETS = Path(__file__).resolve().parents[1] / "targets"


def learning(hound, *arguments):
    flags = ("--oracles", "crash") if arguments[0] == "fuzz" else ()
    return hound.json(*arguments, *flags, status=0)["apis"][0]["learning"]


def test_a_doc_example_opens_an_api(hound):
    api = "known_rules.documented"
    assert "no valid call" in learning(hound, "learn", api, "--start-from", "none")["problem"]
    assert learning(hound, "learn", api)["problem"] == ""


SCRIPT = "import numpy\nfrom known_rules import unlock as u\n\nu(numpy.ones(3), key=731)\n"
LINES = '\n{"api": "known_rules.unlock", "args": [{"tensor": {"shape": [3]}}, 731]}\n'


@pytest.mark.parametrize("text", [SCRIPT, LINES], ids=["script", "json"])
def test_a_users_example_replaces_stored_failure_and_is_remembered(hound, text):
    fuzz = ("fuzz", "known_rules.unlock", "--calls", 200)
    assert "no valid call" in hound.json(*fuzz, status=2)["apis"][0]["learning"]["problem"]
    (hound.folder / "e").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert learning(hound, *fuzz, "--examples", "e")["problem"] == ""
    call = json.loads(hound.run("sample", "known_rules.unlock", "-n", 1, status=0).stdout)
    assert call["args"][1] == 731


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ('{"api": "f"}\n{"api"', "e:2: this is not JSON"),
        (" ", "empty"),
    ],
)
def test_bad_examples_are_named(hound, text, complaint):
    (hound.folder / "e").write_text(text)
    assert complaint in hound.run("learn", "known_rules.unlock", "--examples", "e", status=2).stderr


def test_shipped_rules_start_at_once_and_show_this_installs_errors(hound):
    command = ("fuzz", "torch.bmm", "--calls", 100)
    shipped = learning(hound, *command)
    assert shipped["source"] == "shipped"
    assert shipped["calls"] < 1000
    rules = hound.json("rules", "torch.bmm", status=0)["overloads"][0]["rules"]
    assert any(rule["rule"] == "rank(mat2) == 3" and "3D" in rule["prevents"] for rule in rules)
    flags = ("--no-shipped-rules", "--workspace", "other")
    assert learning(hound, *command, *flags)["source"] == "learned"


def test_shipped_rules_that_no_longer_hold_are_learned_again(hound):
    (hound.folder / "next_release.py").write_text(
        "import torch\n"
        "torch.__version__ = '99.0'\n"
        "torch.equal = lambda input, other, old=torch.equal: old(input, other[0, 0])\n"
    )
    flags = ("--calls", 200, "--oracles", "crash", "--import", "next_release")
    report = hound.json("fuzz", "torch.equal", "torch.trace", *flags, status=0)
    sources = {api["name"]: api["learning"]["source"] for api in report["apis"]}
    assert sources == {"torch.equal": "learned", "torch.trace": "shipped"}


@pytest.mark.parametrize(
    "api", ["torch.einsum", "torch.linalg.cholesky", "torch.sparse.softmax", "torch.int_repr"]
)
def test_equations_and_special_tensors_are_valid(hound, api):
    flags = ("--calls", 1000, "--invalid-share", 0, "--no-shipped-rules", "--no-coverage")
    (tally,) = hound.json("fuzz", api, *flags, "--oracles", "crash", status=0)["apis"]
    assert tally["valid_mode"]["valid_calls"] >= 900


@pytest.mark.slow
def test_custom_operators_in_python_and_in_cpp(hound):
    import torch

    home = Path(torch.__file__).parent
    library = hound.folder / "libcustom.so"
    abi = f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}"
    command = ["g++", "-std=c++20", "-shared", "-fPIC", abi, f"-I{home}/include"]
    command += [TARGETS / "custom_ops.cpp", f"-L{home}/lib", "-lc10", "-ltorch_cpu", "-o", library]
    subprocess.run(command, check=True)
    hound.environment["CUSTOM_OPS_LIBRARY"] = str(library)

    targets = ("custom_ops", "torch.ops.native.count_chunks", "--import", "custom_ops")
    report = hound.json("fuzz", *targets, "--calls", 2000, status=1)
    assert {api["name"] for api in report["apis"]} == {"custom_ops.blend", targets[1]}
    assert all(
        api["valid_mode"]["valid_calls"] > 0.8 * api["valid_mode"]["calls"]
        for api in report["apis"]
    )
    (finding,) = (each for each in report["findings"] if each["api"] == targets[1])
    assert finding["title"] == "SIGFPE in count_chunks"
    assert hound.plain_python(finding["reproducer"]).returncode in (-signal.SIGFPE, -signal.SIGABRT)


def test_a_stuck_search_follows_the_types_that_the_doc_states(hound):
    hound.write(
        "terse.py",
        '''import numpy as np
def blend(a, b, c, d, window):
    """Blends.

    Args:
      a: A 4-D `float64` array.
      b: An array. Must have the same type as `a`. A scalar.
      c: A 3-D array of type `int8`.
      d: A `uint8` matrix.
      window: A list of `ints` that has length `>= 5`.
    """
    found = [(x.dtype.name, x.ndim) for x in (a, b, c, d) if isinstance(x, np.ndarray)]
    if found != [("float64", 4), ("float64", 0), ("int8", 3), ("uint8", 2)] or len(window) != 5:
        raise ValueError("no")
class Scale:
    def __init__(self, x: np.ndarray, dtypes: list[np.dtype]):
        self.parts = [x.T.diagonal().astype(dtype) for dtype in dtypes]
''',
    )
    flags = ("--calls", 400, "--invalid-share", 0, "--oracles", "crash", "--learn-time", "8s")
    report = hound.json("fuzz", "terse.blend", "terse.Scale", *flags, status=0)
    assert [api["valid_calls"] > 0.8 * api["calls"] > 0 for api in report["apis"]] == [True] * 2
    assert "dtypes: list[dtype]" in hound.run("rules", "terse.Scale", status=0).stdout
