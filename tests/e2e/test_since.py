import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, ROOT

OPS = """import numpy as np
from . import helpers

def _check(x):
    if x.dtype != np.float64:
        raise TypeError("x must hold doubles")

def double(x: np.ndarray):
    _check(x)
    return helpers.scaled(x, 2)

def by_name(x: np.ndarray):
    _check(x)
    return getattr(helpers, "neg" + "ated")(x)

def shuffled(x: np.ndarray):
    _check(x)
    return x.ravel(order="K").reshape(x.shape)
"""
HELPERS = """def scaled(x, factor):
    return x * factor

def negated(x):
    return -x
"""
FLAGS = ("--calls", 1500, "--oracles", "layout", "--invalid-share", 0)


def git(hound, *arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    command = ["git", *identity, *arguments]
    return subprocess.run(command, cwd=hound.folder, check=True, capture_output=True).stdout


def edit(hound, file, old, new):
    path = hound.folder / "src/mine" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def checkout(hound):
    hound.write("src/mine/__init__.py", "from ._version import __version__\n")
    hound.write("src/mine/_version.py", "__version__ = '1.5'\n")
    hound.write("src/mine/ops.py", OPS)
    hound.write("src/mine/helpers.py", HELPERS)
    hound.write(".gitignore", "_version.py\n*.so\ncache\n")
    hound.environment["PYTHONPATH"] = "src"
    git(hound, "init")
    git(hound, "add", ".")
    git(hound, "commit", "-m", "Start")
    return hound


def since(hound, status):
    return hound.json("fuzz", "mine.ops", "--since", "HEAD", *FLAGS, status=status)


def test_comments_and_docs_change_nothing(checkout):
    edit(
        checkout,
        "helpers.py",
        "    return x * factor",
        '    """Docs."""\n    return (x*factor)  # !',
    )
    document = since(checkout, 0)
    assert (document["apis"], document["findings"], document["since"]["functions"]) == ([], [], [])


@pytest.mark.parametrize(
    ("old", "new", "api"),
    [("x * factor", "x + factor", "mine.ops.double"), ("-x", "-abs(x)", "mine.ops.by_name")],
)
def test_a_changed_result_fails_the_api_that_runs_the_change(checkout, old, new, api):
    edit(checkout, "helpers.py", old, new)
    index = checkout.folder / ".git/index"
    before = git(checkout, "status", "--porcelain"), index.read_bytes(), index.stat().st_mtime_ns
    document = since(checkout, 1)
    assert [each["name"] for each in document["apis"]] == [api]
    assert {(x["api"], x["oracle"], x["fails"]) for x in document["findings"]} == {
        (api, "version", True)
    }
    after = index.read_bytes(), index.stat().st_mtime_ns
    assert (git(checkout, "status", "--porcelain"), *after) == before


def test_an_old_bug_a_new_option_and_a_new_function_pass(checkout):
    edit(checkout, "ops.py", "shuffled(x: np.ndarray)", "shuffled(x: np.ndarray, ok: bool = True)")
    edit(
        checkout, "ops.py", "def double", "def same(x: np.ndarray):\n    return x + 0\n\ndef double"
    )
    document = since(checkout, 0)
    assert document["since"]["picked"] == ["mine.ops.same", "mine.ops.shuffled"]
    assert {(x["api"], x["in_base"]) for x in document["findings"]} == {("mine.ops.shuffled", True)}
    summary = Path(checkout.json("report", status=0)["summary"]).read_text()
    assert "No finding is new." in summary
    assert all(each["in_base"] for each in checkout.json("findings", status=0)["findings"])
    checkout.run("fuzz", "mine.ops.same", *FLAGS, status=0)
    checkout.run("findings", status=1)


def test_the_annotation_of_a_field_is_code(checkout):
    fields = """import typing
class Options(typing.NamedTuple):
    factor: int
def halve(n: int):
    return Options.__annotations__["factor"](n / 2)
"""
    checkout.write("src/mine/fields.py", fields)
    git(checkout, "add", ".")
    git(checkout, "commit", "-m", "Add fields")
    edit(checkout, "fields.py", "factor: int", "factor: float")
    findings = checkout.json("fuzz", "mine.fields.halve", "--since", "HEAD", *FLAGS, status=1)
    assert {each["oracle"] for each in findings["findings"]} == {"version"}


def test_a_function_is_found_where_its_package_exports_it(checkout):
    exports = "from .half import half\nfrom ._inner import third\n"
    checkout.write("src/mine/parts/__init__.py", exports)
    checkout.write("src/mine/parts/half.py", "def half(x: float): return x / 2\n")
    checkout.write("src/mine/parts/_inner.py", "def third(x: float): return x / 3\n")
    git(checkout, "add", ".")
    git(checkout, "commit", "-m", "Add parts")
    edit(checkout, "parts/half.py", "/", "*")
    edit(checkout, "parts/_inner.py", "/", "*")
    findings = checkout.json("fuzz", "mine", "--since", "HEAD", *FLAGS, status=1)["findings"]
    assert {each["api"] for each in findings} == {"mine.parts.half", "mine.parts.third"}


def test_neither_a_namesake_nor_an_old_hang_fails_a_change(checkout):
    checkout.write("src/mine/boxes.py", "def double(): return object()\n")
    endless = "    while x.ndim == 3: pass\n    return helpers.s"
    edit(checkout, "ops.py", "    return helpers.s", endless)
    git(checkout, "add", ".")
    git(checkout, "commit", "-m", "Add boxes")
    edit(checkout, "ops.py", "helpers.scaled(x, 2)", "x + x")
    flags = ("--since", "HEAD", "--time", "15s")
    document = checkout.json("fuzz", "mine", *flags, status=0)
    assert document["since"]["picked"] == ["mine.ops.double", "mine.boxes.double"]
    assert "hang" not in {each["kind"] for each in document["findings"] + document["pending"]}


@pytest.mark.slow
def test_a_slow_call_that_becomes_endless_fails(checkout):
    waits = "import time\ndef wait(n: int):\n    time.sleep(1.5 * (n == 3))\n    return n\n"
    checkout.write("src/mine/slow.py", waits)
    git(checkout, "add", ".")
    git(checkout, "commit", "-m", "Add a slow call")
    edit(checkout, "slow.py", "1.5", "1e6")
    flags = ("--since", "HEAD", "--calls", 600, "--oracles", "version")
    (finding,) = checkout.json("fuzz", "mine.slow", *flags, status=1)["findings"]
    assert (finding["kind"], finding["in_base"]) == ("hang", False)


def test_a_call_that_both_sides_refuse_at_random_passes(checkout):
    moody = """import os
def double(n: int):
    if n == -3 and os.urandom(1)[0] < 192:
        raise ValueError("n is negative")
    return n * 2
"""
    checkout.write("src/mine/moody.py", moody)
    git(checkout, "add", ".")
    git(checkout, "commit", "-m", "Add a random refusal")
    edit(checkout, "moody.py", "n * 2", "n + n")
    flags = ("--since", "HEAD", "--calls", 3000, "--oracles", "version")
    assert checkout.json("fuzz", "mine.moody", *flags, status=0)["findings"] == []


def test_a_function_that_now_always_raises_fails(checkout):
    edit(checkout, "helpers.py", "x * factor", "x * facto")
    (finding,) = since(checkout, 1)["findings"]
    assert "raises NameError" in finding["title"]


def test_a_change_that_no_call_runs_is_no_pass(checkout):
    edit(
        checkout,
        "ops.py",
        "    return helpers.s",
        "    if x.ndim > 20: helpers.rare()\n    return helpers.s",
    )
    edit(checkout, "helpers.py", "def negated", "def rare():\n    return 1\n\ndef negated")
    git(checkout, "commit", "-am", "Add a rare path")
    edit(checkout, "helpers.py", "return 1", "return 2")
    assert [(x["target"], x["fails"]) for x in since(checkout, 2)["gaps"]] == [("rare", True)]
    git(checkout, "stash")
    since(checkout, 0)
    assert checkout.json("findings", status=0)["gaps"] == []


@pytest.mark.parametrize(
    ("file", "text", "broken"),
    [
        ("ops.py", "import nowhere\n" + OPS, {"mine.ops"}),
        ("helpers.py", "def scaled(x, factor)\n", {"mine.ops", "mine.helpers"}),
        ("_new.py", "def (", {"mine._new"}),
    ],
    ids=["lacks a module", "breaks its user", "is new"],
)
def test_a_module_that_cannot_be_imported_is_no_pass(checkout, file, text, broken):
    checkout.write(f"src/mine/{file}", text)
    gaps = checkout.json("fuzz", "mine", "--since", "HEAD", *FLAGS, status=2)["gaps"]
    assert {(each["target"], each["missing"]) for each in gaps} == {(x, "import") for x in broken}
    checkout.run("findings", status=2)
    git(checkout, "stash", "--include-untracked")
    checkout.run("fuzz", "mine", "--since", "HEAD", status=0)
    checkout.run("findings", status=0)


def test_a_removed_function_is_named_and_tests_are_no_apis(checkout):
    checkout.write("src/mine/ops.py", OPS[: OPS.index("def shuffled")])
    checkout.write("src/mine/test_ops.py", "def test_double():\n    pass\n")
    seen = checkout.json("fuzz", "mine", "--since", "HEAD", *FLAGS, status=0)["since"]
    assert (seen["removed"], seen["picked"]) == (["shuffled"], [])


def test_what_cannot_be_compared_gets_its_cause(checkout):
    def error(*flags):
        return checkout.run("fuzz", *flags, status=2).stderr

    assert "'--help' is no revision" in error("mine.ops", "--since=--help")
    assert "does not hold numpy" in error("numpy.sin", "--since", "HEAD")
    shutil.copytree(checkout.folder / "src", checkout.folder / "cache/installed")
    edit(checkout, "helpers.py", "-x", "x")
    checkout.environment["PYTHONPATH"] = "cache/installed"
    assert "is not as the checkout has it" in error("mine.ops", "--since", "HEAD")
    checkout.environment["PYTHONPATH"] = "src"
    checkout.write("src/mine/native.so", "")
    assert "add --against" in error("mine.ops", "--since", "HEAD")
    shutil.rmtree(checkout.folder / ".git")
    assert "Run this in a git checkout" in error("mine.ops", "--since", "HEAD")


def test_the_job_for_ci_keeps_the_status_and_writes_the_report(checkout):
    edit(checkout, "helpers.py", "x * factor", "x + factor")
    environment = {
        **checkout.environment,
        "PATH": f"{BUILD / 'bin'}{os.pathsep}{checkout.environment['PATH']}",
        "TENSORHOUND_TARGETS": "mine.ops.d*",
        "TENSORHOUND_FLAGS": "--oracles version\n--fail-fast",
    }

    def summary_of(revision, status):
        environment["TENSORHOUND_SINCE"] = revision
        job = [ROOT / "ci/tensorhound-ci"]
        ended = subprocess.run(job, cwd=checkout.folder, env=environment, check=False)
        assert ended.returncode == status
        return (checkout.folder / "tensorhound-report/summary.md").read_text()

    assert "This is no pass" in summary_of("nowhere", 2)
    assert "**New: 1**\n\n- `mine.ops.double: differs" in summary_of("HEAD", 1)


@pytest.mark.skipif(shutil.which("actionlint") is None, reason="actionlint is not installed")
def test_the_workflow_and_its_action_pass_actionlint(checkout):
    checkout.write(".github/workflows/tensorhound.yml", (ROOT / "ci/github.yml").read_text())
    checkout.write("tools/tensorhound/action.yml", (ROOT / "action.yml").read_text())
    linted = subprocess.run(["actionlint"], cwd=checkout.folder, capture_output=True, check=False)
    assert (linted.returncode, linted.stdout) == (0, b"")


@pytest.mark.skipif(not shutil.which("check-jsonschema"), reason="check-jsonschema is missing")
@pytest.mark.parametrize(
    ("schema", "file"), [("gitlab-ci", "ci/gitlab.yml"), ("github-actions", "action.yml")]
)
def test_each_job_fits_the_schema_of_its_service(schema, file):
    command = ["check-jsonschema", "--builtin-schema", f"vendor.{schema}", ROOT / file]
    checked = subprocess.run(command, capture_output=True, text=True, check=False)
    assert checked.returncode == 0, checked.stdout
