"""Kernels that round to a narrow format are judged against what that format allows."""

import pytest

QUICK = ("--invalid-share", 0, "--no-coverage", "--jobs", 1, "--fail-fast", "--learn-time", "1s")


def titles(hound, name, reference, clause, status):
    hound.write("format.rules", f'contract "*"\n  {clause}\n')
    flags = (*QUICK, "--oracles", "reference", "--reference", f"low_bit_ops:{reference}")
    flags += ("--rules", "format.rules") if clause else ()
    flags += ("--max-elements", 256, "--fail-on", "ordinary")
    flags += ("--time", "60s") if status else ("--calls", 300)
    report = hound.json("fuzz", f"low_bit_ops.{name}", *flags, status=status)
    return [each["title"] for each in report["findings"]]


@pytest.mark.parametrize(
    ("name", "clause", "status"),
    [
        ("int8_product", "rounds_to int8", 0),
        ("int8_product_by_first_scale", "rounds_to int8", 1),
        ("int4_product", "rounds_to int8", 1),
        pytest.param("int4_product", "rounds_to int4 of weight", 0, marks=pytest.mark.slow),
        pytest.param("int4_product", "rounds_to int4 of x", 1, marks=pytest.mark.slow),
    ],
)
def test_a_kernel_may_lose_what_its_format_does_and_no_more(hound, name, clause, status):
    assert titles(hound, name, "product", clause, status) == ["differs from the reference"] * status


@pytest.mark.parametrize(("name", "status"), [("by_way_of_half", 0), ("at_another_scale", 1)])
def test_a_result_in_float8_may_be_one_step_off(hound, name, status):
    found = titles(hound, f"to_float8_{name}", "to_float8", "", status)
    assert found == ["differs from the reference"] * status
