"""The user's own code is tested whatever its names, and as it is today."""

NAMES = ["write_kv_cache", "set_diagonal", "load_balance_loss", "gelu_β"]


def test_no_name_keeps_a_function_from_its_test(hound):
    source = "".join(f"def {name}(n: int):\n    os.abort()\n" for name in NAMES)
    hound.write("mine.py", "import os\n" + source)
    report = hound.json("fuzz", "mine", "--calls", 40, status=1)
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
