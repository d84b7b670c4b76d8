import sys
import zipfile
from pathlib import Path

import pytest

SOUND = "def halve(n: int):\n    return n // 2\n"
BROKEN = "import os\ndef halve(n: int):\n    return os.abort() if n == 3 else n // 2\n"
RELEASES = {"0.9": "", "1.0": SOUND, "1.2": SOUND, "1.9": BROKEN, "1.10": BROKEN, "2.0": BROKEN}


def files_of(version):
    about = f"fragile-{version}.dist-info"
    files = {
        "fragile.py": RELEASES[version],
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: fragile\nVersion: {version}\n",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    return {**files, f"{about}/RECORD": "".join(f"{name},,\n" for name in files)}


@pytest.fixture(scope="module")
def finding(module_hound):
    wheels = module_hound.folder / "wheels"
    wheels.mkdir()
    for version in RELEASES:
        with zipfile.ZipFile(wheels / f"fragile-{version}-py3-none-any.whl", "w") as wheel:
            for name, text in files_of(version).items():
                wheel.writestr(name, text)
                module_hound.write(f"{version}/{name}", text)
        start = f'#!/bin/sh\nPYTHONPATH={wheels.parent / version} exec {sys.executable} "$@"\n'
        module_hound.write(f"{version}/python", start).chmod(0o755)
    module_hound.environment.update(PYTHONPATH="2.0", PIP_NO_INDEX="1", PIP_FIND_LINKS=str(wheels))
    flags = ("--calls", 300, "--oracles", "crash")
    return module_hound.json("fuzz", "fragile.halve", *flags, status=1)["findings"][0]["id"]


def draft(hound):
    return Path(hound.json("report", status=1)["issues"][0]).read_text()


def test_releases_are_installed_once_and_the_draft_names_the_first(module_hound, finding):
    document = module_hound.json("bisect", finding, status=1)
    assert (document["last_passing"], document["first_failing"]) == ("1.2", "1.9")
    assert "regression since fragile 1.9" in draft(module_hound)
    assert "installing" not in module_hound.run("bisect", finding, status=1).stderr


def test_given_interpreters_may_come_in_any_order(module_hound, finding):
    def sentence(*versions):
        flags = [word for each in versions for word in ("--also", f"{each}/python")]
        return module_hound.json("bisect", finding, *flags, status=1)["sentence"]

    assert "since fragile 1.10: it passes in 1.0" in sentence("1.10", "1.0")
    assert "in every release tried: fragile 1.9, 2.0. That leaves out 0.9" in sentence("0.9", "1.9")
    assert "in every release tried" in draft(module_hound)


def test_any_script_can_be_bisected_and_mistakes_are_named(module_hound, finding):
    module_hound.write("bug.py", "import fragile\nfragile.halve(3)\n")
    document = module_hound.json("bisect", "bug.py", "--releases", "1.0,1.9", status=1)
    assert document["first_failing"] == "1.9"
    for flags, words in [
        (("--python", "1.0/python"), "no release that was tried has this failure"),
        (("--releases", "1.5"), "cannot install fragile 1.5"),
        (("--releases", "1.0/.."), "is neither a package nor a version"),
    ]:
        assert words in module_hound.run("bisect", "bug.py", *flags, status=2).stderr


def test_a_release_that_cannot_be_installed_is_stepped_over(module_hound, finding):
    broken = module_hound.write("wheels/fragile-1.5-py3-none-any.whl", "")
    try:
        document = module_hound.json("bisect", finding, status=1)
    finally:
        broken.unlink()
    assert (document["last_passing"], document["first_failing"]) == ("1.2", "1.9")
    assert "1.5" in document["sentence"]


def test_the_name_of_the_users_own_module_is_never_given_to_pip(hound):
    hound.write("lib/private.py", BROKEN)
    hound.write("bug.py", "import private\nprivate.halve(3)\n")
    hound.environment.update(PYTHONPATH="lib", PIP_NO_INDEX="1")
    assert "not installed from an index" in hound.run("bisect", "bug.py", status=2).stderr
