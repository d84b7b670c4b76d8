"""What cannot be judged is counted by its reason, and hides no fault on other input."""

import pytest
from conftest import ROOT

NO_SLOPE, NO_ANSWER = "the function has no slope here", "no finite answer"
ROUNDING, UNDEFINED = "rounding explains the difference", "the result is undefined"

# By operator: the oracle that meets the difference, and why it gives no verdict.
REASONS = {
    "logarithm": ("precision", NO_SLOPE),
    "moved": ("precision", ROUNDING),
    "doubled": ("layout", ROUNDING),
    "factors": ("layout", None),
    "shifted": ("layout", UNDEFINED),
    "solved": ("layout", NO_ANSWER),
    "scaled": ("layout", NO_ANSWER),
    "inverted": ("layout", NO_ANSWER),
    "padded": ("layout", NO_ANSWER),
    "incremented": ("layout", UNDEFINED),
    "scattered": ("gradient", UNDEFINED),
    "both_signs": ("gradient", NO_SLOPE),
    "magnified": ("dense", "a number is out of its dtype's range"),
}
CONTRACTS = """
contract "*.factors"
  up_to_sign 0 along -2, 1 along -1
contract "*.shifted"
  undefined if min(y) < 0 or max(y) >= bits(dtype(x))
contract "*.scattered"
  overwrites from value
"""
# Only one call in about 350 meets its reason, so it gets a longer hunt of its own.
RARE = ("padded",)


@pytest.mark.parametrize(
    ("oracle", "is_rare"),
    [*((each, False) for each in ("precision", "layout", "gradient", "dense")), ("layout", True)],
)
def test_a_reason_is_counted_and_hides_no_fault(oracle, is_rare, hound):
    source = (ROOT / "tests/targets/domain_ops.py").read_text()
    hound.write("faulty_ops.py", source.replace("_fault = 1", "_fault = 2"))
    hound.write("contracts", CONTRACTS)
    names = [name for name, (own, _) in REASONS.items() if (own, name in RARE) == (oracle, is_rare)]
    apis = [f"{module}.{name}" for module in ("domain_ops", "faulty_ops") for name in names]
    narrow = {"precision": "float16", "dense": "float8_e5m2"}
    dtypes = "float32,float64,int64," + narrow.get(oracle, "complex64")
    limits = ("--dtypes", dtypes, "--max-elements", 64, "--no-coverage", "--rules", "contracts")
    calls = (4000 if is_rare else 600) * len(apis)
    flags = ("--oracles", oracle, "--calls", calls, "--jobs", 1, *limits)
    report = hound.json("fuzz", *apis, *flags, status=1)
    assert {each["api"] for each in report["findings"]} == {f"faulty_ops.{name}" for name in names}
    counted = {api["name"]: [None, *api["inconclusive"]] for api in report["apis"]}
    assert [name for name in names if REASONS[name][1] not in counted[f"domain_ops.{name}"]] == []
