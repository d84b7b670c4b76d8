"""--device and --inputs-on, on a device that PyTorch is given through PrivateUse1."""

import csv
from pathlib import Path

import pytest

ON_ABACUS = ("--import", "abacus", "--device", "abacus", "--oracles", "device")
# Only valid calls on dense tensors, since others find bugs in PyTorch's own kernels.
VALID = ("--rules", "valid.rules", "--invalid-share", 0, "--jobs", 1)
RULES = """api torch.sin(input: tensor)
api torch.abs(input: tensor)
api torch.cumsum(input: tensor, dim: int)
  require is_axis(dim, input)
api torch.flip(input: tensor, dims: list[int])
  require len(dims) == 1 and is_axis(dims[0], input)
"""


@pytest.fixture(autouse=True)
def rules(hound):
    hound.write("valid.rules", RULES)


def table_in(hound, *flags, status):
    with open(hound.json("report", *flags, status=status)["support"], newline="") as file:
        return {row["operator"]: row for row in csv.DictReader(file)}


@pytest.mark.slow
def test_three_faults_give_three_findings_and_the_table(hound):
    hound.environment["ABACUS_FAULTS"] = "dtype strides crash"
    targets = ("torch.sin", "torch.cumsum", "torch.flip", "torch.abs")
    # In 16 bits, reading the wrong neighbour can also pass for a loss of digits.
    flags = (*ON_ABACUS, *VALID, "--dtypes", "bool,int32,int64,float32,float64,complex64")
    findings = hound.json("fuzz", *targets, *flags, "--calls", 3000, status=1)["findings"]
    assert sorted((each["api"], each["kind"]) for each in findings) == [
        ("torch.cumsum", "wrong-result"),
        ("torch.flip", "crash"),
        ("torch.sin", "wrong-result"),
    ]
    replayed = hound.json("replay", status=1)["findings"]
    assert [each["result"] for each in replayed] == ["fails"] * 3

    table = table_in(hound, status=1)
    sine = [table["torch.sin"][dtype] for dtype in ("float32", "float64", "complex64")]
    assert sine == ["agrees", "wrong", "not implemented"]
    assert (table["torch.flip"]["int32"], table["torch.flip"]["int64"]) == ("crashes", "agrees")
    assert table["torch.cumsum"]["float32"] == "wrong"
    assert table["torch.abs"]["bool"] == "untested"  # the CPU refuses it
    assert set(table["torch.abs"].values()) == {"abacus", "torch.abs", "agrees", "untested"}

    hound.run("findings", "--write-baseline", "known", status=0)
    table = table_in(hound, "--baseline", "known", status=0)
    assert table["torch.sin"]["float64"] == "wrong (expected)"
    assert "wrong (expected)" in (hound.folder / ".tensorhound/report/report.html").read_text()

    hound.environment["ABACUS_FAULTS"] = ""
    report = hound.json("fuzz", "torch.sin", *ON_ABACUS, *VALID, "--calls", 750, status=0)
    assert report["apis"][0]["support"]["abacus"]["float64"] == "agrees"


@pytest.mark.slow
def test_a_late_fault_is_pinned_on_its_call_and_the_worker_starts_again(hound):
    hound.environment["ABACUS_FAULTS"] = "sticky"
    report = hound.json(
        "fuzz", "torch.flip", "torch.abs", *ON_ABACUS, *VALID, "--calls", 800, status=1
    )
    (finding,) = report["findings"]
    assert finding["title"].startswith("a fault on the device: abacus error: an illegal memory")
    assert finding["call"].startswith("torch.flip(input=int32[")
    assert set(report["apis"][1]["support"]["abacus"].values()) == {"agrees"}


def test_an_error_is_a_finding_unless_rounding_decides_it(hound):
    hound.environment["ABACUS_FAULTS"] = "errors"
    flags = (*ON_ABACUS, *VALID, "--dtypes", "float32", "--calls", 600)
    report = hound.json("fuzz", "torch.abs", "torch.sin", *flags, status=1)
    assert [each["api"] for each in report["findings"]] == ["torch.sin"]
    assert report["apis"][0]["inconclusive"]["the tested mode refuses the call"] > 0


def test_a_driver_that_starts_on_import_is_not_forked(hound):
    hound.environment["ABACUS_FAULTS"] = "driver"
    report = hound.json("fuzz", "torch.abs", *ON_ABACUS, *VALID, "--calls", 100, status=0)
    assert report["apis"][0]["support"]["abacus"]["float32"] == "agrees"


def test_an_argument_that_names_the_cpu_names_the_device_there(hound):
    hound.write(
        "r", 'api abacus.ramp(count: int, device: "cpu")\nrequire count > 0 and count < 9\n'
    )
    flags = ("--rules", "r", "--calls", 40, "--invalid-share", 0, "--fail-fast")
    (finding,) = hound.json("fuzz", "abacus.ramp", *ON_ABACUS, *flags, status=1)["findings"]
    assert (finding["got"], finding["want"]) == ("float32 [1]: 2", "float32 [1]: 1")


def test_a_kernel_that_only_runs_on_the_device_gets_its_inputs_there(hound):
    flags = ("--inputs-on", "abacus", "--reference", "abacus:doubled", "--oracles", "reference")
    report = hound.json(
        "fuzz", "abacus.only_there", *flags, "--calls", 500, "--fail-fast", status=1
    )
    (finding,) = report["findings"]
    assert finding["call"] == "abacus.only_there(x=float32[3])"
    assert '.to("abacus")' in Path(finding["reproducer"]).read_text()


@pytest.mark.slow
def test_a_layer_is_moved_to_where_its_inputs_are(hound):
    flags = ("--inputs-on", "abacus", "--oracles", "crash", "--calls", 500, "--fail-fast")
    (finding,) = hound.json("fuzz", "abacus.Shift", *flags, status=1)["findings"]
    assert finding["symptom"] == "SIGABRT"


def test_another_cpu_device_of_jax(hound):
    pytest.importorskip("jax")
    hound.environment["JAX_NUM_CPU_DEVICES"] = "2"
    hound.write(
        "ported.py",
        "import jax\ndef shift(x: jax.Array):\n    return x + x.devices().pop().id\n",
    )
    hound.write("r", "api ported.shift(x: tensor)\nrequire rank(x) == 0\n")
    flags = ("--rules", "r", "--dtypes", "float32", "--invalid-share", 0, "--oracles", "device")
    report = hound.json(
        "fuzz", "ported.shift", *flags, "--device", "cpu:1", "--calls", 40, "--fail-fast", status=1
    )
    assert report["findings"][0]["title"] == "differs on cpu:1"
