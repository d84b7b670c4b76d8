import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ATTACK = "<script>document.title=name<img src=x onerror=document.title=name>]]> & ```\x1b"

MODULE = f"""
import os

def loud(n: int):
    if n == 3 and "FIXED" not in os.environ:
        raise SystemError({ATTACK!r})

def fatal(n: int):
    if n == 2 and "FIXED" not in os.environ:
        os.abort()

def quiet(n: int):
    if n < 0:
        raise ValueError("n must not be negative")

def save_file(path: str):
    open('saved', 'w')
"""


@pytest.fixture(scope="module")
def paths(module_hound):
    (module_hound.folder / "mine.py").write_text(MODULE)
    module_hound.json("fuzz", "mine", "--calls", 900, status=1)
    return module_hound.json("report", status=1)


@pytest.mark.skipif(shutil.which("chromium") is None, reason="chromium is not installed")
@pytest.mark.parametrize(
    ("view", "shown"), [("", 2), ("kind=crash", 1), ("text=nothing+has+it", 0)]
)
def test_the_page_filters_its_findings_and_keeps_text_as_text(paths, tmp_path, view, shown):
    flags = ("--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={tmp_path}")
    offline = ("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND")
    command = ["chromium", *flags, *offline, "--dump-dom", f"file://{paths['html']}#{view}"]
    page = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert "<title>tensorhound report</title>" in page
    assert f">{shown} shown<" in page
    assert len(re.findall(r'<details class="finding"[^>]* hidden', page)) == 2 - shown
    assert "&lt;script&gt;document.title" in page
    assert page.count("<polyline") == 2
    assert "n must not be negative" in page
    assert "writes files" in page


def test_junit_has_a_case_for_each_finding_and_each_other_api(paths):
    suite = ElementTree.parse(paths["junit"]).getroot()[0]
    assert {case.get("classname"): [each.tag for each in case] for case in suite} == {
        "mine.loud": ["failure"],
        "mine.fatal": ["failure"],
        "mine.quiet": [],
        "mine.save_file": ["error"],
    }
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["4", "2", "1"]


@pytest.mark.parametrize(
    ("environment", "summary"), [({}, "2 failed"), ({"FIXED": ""}, "2 passed")]
)
def test_the_regression_tests_fail_until_the_fix(module_hound, paths, environment, summary):
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", paths["pytest"]],
        env={**module_hound.environment, **environment},
        cwd=module_hound.folder,
        capture_output=True,
        text=True,
        check=False,
    )
    assert summary in result.stdout.splitlines()[-1]


def test_a_draft_holds_a_bare_script_and_has_fences_that_the_text_cannot_end(paths):
    (draft,) = (text for each in paths["issues"] if "mine.loud" in (text := Path(each).read_text()))
    script = re.search(r"\n```python\n(.*?)\n```\n", draft, re.DOTALL).group(1)
    assert ("mine.loud(3)" in script, "excepthook" in script) == (True, False)
    assert "```" not in re.sub(r"(`{3,})\w+\n.*?\n\1\n", "", draft, flags=re.DOTALL)
    assert "### Versions" in draft


def test_only_new_findings_fail_a_run_with_a_baseline(hound):
    (hound.folder / "mine.py").write_text(MODULE)
    hound.json("fuzz", "mine.loud", "--calls", 300, status=1)
    hound.run("findings", "--write-baseline", "known", status=0)
    known = hound.folder / "known"
    known.write_bytes(b"\xef\xbb\xbf" + known.read_bytes().replace(b"\n", b" \r\n"))

    flags = ("--calls", 600, "--baseline", "known", "--workspace", "fresh")
    assert [
        each["known"] for each in hound.json("fuzz", "mine.loud", *flags, status=0)["findings"]
    ] == [True]
    findings = hound.json("fuzz", "mine.loud", "mine.fatal", *flags, status=1)["findings"]
    assert {each["api"]: each["known"] for each in findings} == {
        "mine.loud": True,
        "mine.fatal": False,
    }
    known.write_text("mine.loud\n")
    assert "known:1: 'mine.loud' is not a" in hound.run("fuzz", "mine", *flags, status=2).stderr


def test_a_report_removes_the_drafts_of_fixed_findings_and_nothing_else(hound):
    hound.write("mine.py", MODULE)
    hound.run("fuzz", "mine.fatal", "--calls", 300, "--oracles", "crash", status=1)
    (draft,) = map(Path, hound.json("report", "--output", "out", status=1)["issues"])
    kept = [hound.write("out/issues/filed.md", draft.read_text())]
    kept.append(hound.write("out/issues/20240131.md", "My notes.\n"))
    hound.environment["FIXED"] = "1"
    hound.run("fuzz", "mine.fatal", "--calls", 300, "--oracles", "crash", status=0)
    hound.run("report", "--output", "out", status=0)
    assert set(draft.parent.iterdir()) == set(kept)


@pytest.mark.parametrize("name", ["junit.xml", "test_findings.py", "report.html"])
def test_a_report_replaces_no_file_that_it_did_not_write(paths, module_hound, tmp_path, name):
    (tmp_path / name).write_text("mine")
    result = module_hound.run("report", "--output", tmp_path, status=2)
    assert f"{name} is not from an earlier report" in result.stderr
    assert {x.name: x.read_text() for x in tmp_path.iterdir()} == {name: "mine"}


def test_each_run_says_what_is_new_fixed_and_back_again(hound):
    hound.write("mine.py", MODULE)

    def summary_after(target, status):
        hound.run("fuzz", target, "--calls", 300, "--oracles", "crash", status=status)
        return Path(hound.json("report", status=(0, 1))["summary"]).read_text()

    assert "on `mine`" in summary_after("mine.fatal", 1)
    hound.environment["FIXED"] = "1"
    assert "**Fixed: 1**\n\n- `mine.fatal: " in summary_after("mine.fatal", 0)
    del hound.environment["FIXED"]
    assert "**Back again: 1**" in summary_after("mine.fatal", 1)
    summary = summary_after("mine.loud", 1)
    assert "**Still open from earlier runs: 1**\n\n- `mine.fatal: " in summary
    assert "<script>" not in re.sub(r"(`+).*?\1", "", summary)
    page = (hound.folder / ".tensorhound/report/report.html").read_text()
    assert re.findall(r'class=finding [^>]*data-age="(\w+)"', page) == ["earlier", "new"]
    assert (page.count(">fuzz mine."), "<h1>mine " in page) == (4, True)
