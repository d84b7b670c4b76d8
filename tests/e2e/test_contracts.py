"""Nothing is excused without a contract, a budget or proof, and a contract's answer is checked."""

import pytest

SMALLEST = """import numpy as np

def sorted_two(x: np.ndarray, axis: int = -1):
    assert x.dtype == np.float64 and x.ndim == 2 and min(x.shape) > 1 and axis in (-1, 0)
    return np.sort(x, axis).take([0, 1], axis)

def two(x: np.ndarray, axis: int = -1):
    return np.flip(sorted_two(x, axis), {axis})
"""
UNORDERED = "contract mine.two\n  unordered 0 along axis\n"
AGAINST_SORTED = (
    "--reference",
    "mine:sorted_two",
    "--oracles",
    "reference",
    "--calls",
    600,
    "--max-elements",
    64,
)


def against_its_reference(hound, name, *more, status):
    flags = ("--reference", f"plain_faults:{name}_ref", "--oracles", "reference", "--no-coverage")
    limits = ("--calls", 1500, "--max-elements", 64)
    return hound.json("fuzz", f"plain_faults.{name}", *flags, *limits, *more, status=status)


@pytest.mark.parametrize(
    ("name", "tier", "ending"),
    [
        *((name, "ordinary", "reference") for name in ("counts", "tied", "positives", "order")),
        ("turned", "ordinary", "reference"),
        ("many", "ordinary", "reference"),
        ("emptied", "ordinary", "in its shape"),
        ("forgotten", "ordinary", "in its shape"),
        ("narrowed", "ordinary", "in its dtype"),
        ("beside_nan", "edge", "given NaN or infinity"),
        ("beside_a_subnormal", "edge", "reference"),
    ],
)
def test_a_plain_fault_is_not_excused(hound, name, tier, ending):
    finding = against_its_reference(hound, name, "--fail-fast", "--fail-on", tier, status=1)[
        "findings"
    ][0]
    assert (finding["tier"], finding["title"][-len(ending) :]) == (tier, ending)
    assert hound.plain_python(finding["reproducer"]).returncode == 1


@pytest.mark.parametrize("name", ["last_best", "unstable_order"])
def test_another_of_several_equal_elements_is_right_without_a_contract(hound, name):
    (api,) = against_its_reference(hound, name, status=0)["apis"]
    assert api["canaries"]["caught"] > 0


def test_a_users_contract_allows_another_order_along_its_axis_alone(hound):
    hound.write("mine.py", SMALLEST.format(axis="axis"))
    hound.write("c", UNORDERED)
    hound.run("fuzz", "mine.two", *AGAINST_SORTED, "--workspace", "without", status=1)
    hound.run("fuzz", "mine.two", *AGAINST_SORTED, "--rules", "c", status=0)
    assert hound.run("rules", "mine.two", "--rules", "c", status=0).stdout.endswith(UNORDERED)
    hound.write("mine.py", SMALLEST.format(axis="-1 - axis"))
    hound.run("fuzz", "mine.two", *AGAINST_SORTED, "--rules", "c", status=1)


def test_a_misspelt_parameter_in_a_contract_is_refused(hound):
    hound.write("mine.py", SMALLEST.format(axis="axis"))
    hound.write("c", UNORDERED.replace("axis", "axes"))
    error = hound.run("fuzz", "mine.two", "--rules", "c", "--calls", 9, status=2).stderr
    assert "mine.two has no parameter 'axes'. Did you mean axis?" in error


def test_shipped_and_learned_contracts_are_printed_in_a_form_that_reads_back(hound):
    hound.write("mine.py", "import numpy as np\ndef step(x: np.ndarray):\n    x += 1\n")
    text = hound.run("rules", "torch.topk", status=0).stdout
    text += hound.run("rules", "mine.step", status=0).stdout
    assert "  positions 1 along dim\n" in text
    assert 'contract mine.step\n  source "learned by running it"\n  writes\n' in text
    hound.write("r", text)
    assert "2 contracts" in hound.run("rules", "--check", "r", status=0).stdout


def test_what_a_call_writes_is_compared_with_float64(hound):
    hound.write(
        "mine.py",
        "import numpy as np\n"
        "def step(x: np.ndarray):\n"
        "    assert x.dtype.kind == 'f'\n"
        "    x += 1 + (x.dtype == np.float32)\n",
    )
    report = hound.json("fuzz", "mine.step", "--oracles", "precision", "--calls", 600, status=1)
    assert report["findings"][0]["title"] == "writes other values than in float64"


def test_a_function_that_takes_addresses_is_not_blamed_for_fake_tensors(hound):
    hound.write(
        "mine.py",
        "import ctypes, torch\n"
        "def copied(x: torch.Tensor):\n"
        "    assert x.dtype == torch.float32 and x.layout == torch.strided and x.is_contiguous()\n"
        "    y = torch.empty_like(x)\n"
        "    ctypes.memmove(y.data_ptr(), x.data_ptr(), x.nbytes)\n"
        "    return y\n",
    )
    hound.run("fuzz", "mine.copied", "--oracles", "variants,layout", "--calls", 300, status=(0, 2))
    assert hound.json("findings", status=(0, 2))["findings"] == []
