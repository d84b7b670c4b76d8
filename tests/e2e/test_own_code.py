"""The user's own code is tested whatever its names, and as it is today."""

import json

import pytest
from conftest import ROOT

NAMES = ["write_kv_cache", "set_diagonal", "load_balance_loss", "gelu_β"]


def test_no_name_keeps_a_function_from_its_test(hound):
    source = "".join(f"def {name}(n: int):\n    n == 2 and os.abort()\n" for name in NAMES)
    hound.write("mine.py", "import os\n" + source)
    report = hound.json("fuzz", "mine", "--calls", 200, status=1)
    assert {x["api"] for x in report["findings"]} == {f"mine.{name}" for name in NAMES}
    assert report["skipped"] == []


def test_any_identifier_passes_through_rules_files_and_scripts(hound):
    hound.write(
        "ядро.py",
        "import os\nimport numpy as np\n\n"
        "def gelu_β(x: np.ndarray, *, ε: int):\n"
        "    if ε < 0:\n        raise ValueError('ε is negative')\n"
        "    if ε == 2:\n        os.abort()\n",
    )
    hound.write("targets.txt", "ядро.gelu_?\n")
    (finding,) = hound.json("fuzz", "@targets.txt", "--calls", 600, status=1)["findings"]
    assert finding["api"] == "ядро.gelu_β"
    assert hound.plain_python(hound.folder / finding["reproducer"], hound.folder).returncode == -6

    rules = hound.run("rules", "ядро.gelu_β", status=0).stdout
    assert "ε >= 0" in rules
    hound.write("my.rules", rules)
    hound.run("findings", "--write-baseline", "known.txt", status=0)
    flags = ("--rules", "my.rules", "--baseline", "known.txt", "--calls", 200)
    (api,) = hound.json("fuzz", "ядро.gelu_β", *flags, status=0)["apis"]
    assert api["learning"]["source"] == "file"
    hound.run("report", "--output", "out", status=1)
    compile((hound.folder / "out/test_findings.py").read_text(), "test_findings.py", "exec")
    assert "ядро.gelu_β" in (hound.folder / "out/junit.xml").read_text()


CHECKED = """import os
from .limits import LOWEST

def op(n: int):
    if n < LOWEST:
        raise ValueError("n is too small")
    return 2 * n if n >= 0 else n + 1

def plain(n: int):
    if n < LOWEST:
        raise ValueError("n is too small")
    return 2 * n
"""
COMPARED = ("fuzz", "pkg.ops.op", "--reference", "pkg.ops:plain", "--calls", 300)


@pytest.fixture
def package(hound):
    """It is wrong for negative numbers, once it takes those."""
    hound.write("pkg/__init__.py", "__version__ = '1.0'\n")
    hound.write("pkg/ops.py", CHECKED)
    return hound


def sources(report):
    return [api["learning"]["source"] for api in report["apis"]]


@pytest.mark.parametrize("edited", ["pkg/limits.py", "neighbour.py"])
def test_rules_follow_the_source_whatever_its_version_says(package, edited):
    package.write("pkg/limits.py", "from neighbour import LOWEST\n")
    package.write(edited, "LOWEST = 0\n")
    assert sources(package.json(*COMPARED, status=0)) == ["learned"]
    assert sources(package.json(*COMPARED, status=0)) == ["workspace"]
    package.write(edited, "LOWEST = 0  # an edit that no call can show\n")
    assert sources(package.json(*COMPARED, status=0)) == ["learned"]
    package.write(edited, "LOWEST = -1000\n")
    assert package.json(*COMPARED, status=1)["findings"][0]["oracle"] == "reference"


def test_rules_are_tried_again_where_no_source_has_changed(package):
    package.write("pkg/limits.py", "import os\nLOWEST = int(os.environ['LOWEST'])\n")
    package.environment["LOWEST"] = "0"
    package.run(*COMPARED, status=0)
    package.environment["LOWEST"] = "-1000"
    report = package.json(*COMPARED, status=1)
    assert (sources(report), report["findings"][0]["oracle"]) == (["learned"], "reference")


def test_an_example_that_was_given_once_outlasts_an_edit(hound):
    source = "def op(key: int):\n    if key * key != 73115**2:\n        raise ValueError('no')\n"
    hound.write("mine.py", source)
    hound.write("calls.py", "import mine\nmine.op(73115)\n")
    hound.run("learn", "mine.op", "--examples", "calls.py", status=0)
    hound.write("mine.py", source + "    return key\n")
    (api,) = hound.json("fuzz", "mine.op", "--calls", 50, status=0)["apis"]
    assert api["learning"]["source"] == "learned"
    assert api["valid_calls"] > 0


@pytest.mark.parametrize(
    ("installed_from", "is_own"),
    [("nowhere", True), ("index", False), ("checkout", True), ("builder", False)],
)
def test_own_code_is_told_from_a_third_partys(hound, installed_from, is_own):
    hound.write("site/pkg/__init__.py", "")
    if installed_from != "nowhere":
        hound.write("site/other_name-1.0.dist-info/METADATA", "Name: other-name\nVersion: 1.0\n")
        hound.write("site/other_name-1.0.dist-info/RECORD", "pkg/__init__.py,sha256=x,0\n")
    if installed_from in ("checkout", "builder"):
        hound.write("checkout/pyproject.toml", "")
        source = {"url": (hound.folder / installed_from).as_uri(), "dir_info": {}}
        hound.write("site/other_name-1.0.dist-info/direct_url.json", json.dumps(source))
    hound.environment["PYTHONPATH"] = f"{hound.folder / 'site'}:{ROOT / 'python'}"
    asking = "from tensorhound.worker import origins\n"
    asking += "print(origins.describe('pkg.f', [])['is_own_code'])"
    assert hound.plain_python(hound.write("ask.py", asking)).stdout == f"{is_own}\n"
