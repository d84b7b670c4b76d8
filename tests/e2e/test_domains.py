"""Each excuse for a case outside a function's domain is counted, and hides no fault inside it."""

import pytest
from conftest import ROOT

# By operator: the oracle that meets the difference, and its excuse.
EXCUSES = {
    "logarithm": ("precision", "the function has no value here"),
    "digest": ("precision", "the result reads every bit"),
    "doubled": ("layout", "both sides work in float32"),
    "scattered": ("gradient", "repeated indices"),
    "factors": ("layout", "a basis is completed"),
    "shifted": ("layout", "a shift out of range"),
    "counts": ("layout", "ties on an edge"),
    "solved": ("layout", "no finite answer"),
    "scaled": ("layout", "an infinite option"),
    "entropy": ("gradient", "an input is not a distribution"),
    "inverted": ("layout", "a complex number is both NaN and infinite"),
    "padded": ("layout", "padding may be multiplied with NaN"),
    "normalized": ("layout", "a guard against zero"),
    "pool_backward": ("layout", "an input must be a forward result"),
    "moved": ("precision", "a step within rounding"),
    "both_signs": ("gradient", "a kink or a pole"),
    "incremented": ("layout", "an expanded input is written to"),
    "magnified": ("dense", "the answer overflows"),
    "filled": ("dense", "only stored elements are filled"),
}


# Only one call in about 350 meets its excuse, so it gets a longer hunt of its own.
RARE = ("padded",)


@pytest.mark.parametrize(
    ("oracle", "is_rare"),
    [*((each, False) for each in ("precision", "layout", "gradient", "dense")), ("layout", True)],
)
def test_an_excuse_is_counted_and_hides_no_fault(oracle, is_rare, hound):
    source = (ROOT / "tests/targets/domain_ops.py").read_text()
    hound.write("faulty_ops.py", source.replace("_fault = 1", "_fault = 2"))
    names = [name for name, (own, _) in EXCUSES.items() if (own, name in RARE) == (oracle, is_rare)]
    apis = [f"{module}.{name}" for module in ("domain_ops", "faulty_ops") for name in names]
    narrow = {"precision": "float16", "dense": "float8_e5m2"}
    dtypes = "float32,float64,int64," + narrow.get(oracle, "complex64")
    limits = ("--dtypes", dtypes, "--max-elements", 64, "--no-coverage")
    calls = (4000 if is_rare else 600) * len(apis)
    flags = ("--oracles", oracle, "--calls", calls, "--jobs", 1, *limits)
    report = hound.json("fuzz", *apis, *flags, status=1)
    assert {each["api"] for each in report["findings"]} == {f"faulty_ops.{name}" for name in names}
    reasons = {api["name"]: api["inconclusive"] for api in report["apis"]}
    assert [name for name in names if EXCUSES[name][1] not in reasons[f"domain_ops.{name}"]] == []
