"""Faults that need one dtype, one length and one mode together, and what a sweep says of itself."""

import re
from pathlib import Path

import pytest
from conftest import CLEAN_OR_FINDINGS
from test_other_libraries import needs

NARROW = """import numpy as np
from typing import Literal

def total(x: np.ndarray, order: Literal["a", "b", "c", "d"] = "a", *, probe: dict = None):
    y = x.astype(complex).sum(keepdims=True)
    is_hit = x.dtype == np.int16 and max(x.shape, default=1) > 65536
    return y + (is_hit and not FIXED)

def plain(x, order="a", *, probe=None):
    return x.astype(complex).sum(keepdims=True)
"""
TRACED = """import jax
def total(x: jax.Array):
    size = max(x.shape, default=1)
    is_hit = isinstance(x, jax.core.Tracer) and x.dtype == "int16" and size > 16 and size % 16
    return x.sum() + bool(is_hit)
"""
BROKEN_SPARSE = """import torch
def kept(x: torch.Tensor):
    if x.layout != torch.sparse_csr:
        return x.clone()
    values = x.values()[..., None]
    return torch.sparse_csr_tensor(x.crow_indices(), x.col_indices(), values, x.shape)
"""


def fuzz(hound, *arguments, status):
    return hound.json("fuzz", *arguments, "--no-coverage", "--jobs", 1, status=status)


def test_one_dtype_at_one_length_is_found(hound):
    hound.write("narrow.py", NARROW + "FIXED = False\n")
    flags = ("--oracles", "reference", "--reference", "narrow:plain", "--calls", 3000)
    report = fuzz(hound, "narrow.total", *flags, status=1)
    (finding,) = report["findings"]
    assert finding["tier"] == "ordinary"
    assert "int16" in finding["call"]
    assert "65537" in Path(finding["reproducer"]).read_text()


def test_short_runs_add_up_until_the_code_changes(hound):
    def swept(seed):
        flags = ("--oracles", "layout,precision", "--calls", 40, "--seed", seed)
        return fuzz(hound, "narrow.total", *flags, status=0)["apis"][0]["sweep"]

    hound.write("narrow.py", NARROW + "FIXED = True\n")
    first, _, third = map(swept, (1, 2, 3))
    assert 0 < first["covered"] < third["covered"] < third["cells"]
    assert third["levels"]["implementation"] == ["precision", "layout"]
    assert third["unvaried"] == ["probe"]

    hound.run("report", status=0)
    page = (hound.folder / ".tensorhound/report/report.html").read_text()
    assert f"{third['covered']:,} of {third['cells']:,} cells swept; never varied: probe" in page
    summary = hound.run("fuzz", "narrow.total", "--calls", 40, status=0).stdout
    assert "Arguments that never varied: narrow.total(probe)." in summary

    hound.write("narrow.py", NARROW + "FIXED = 1\n")
    assert swept(1)["covered"] == first["covered"]


@needs("jax")
def test_a_pack_takes_each_dtype_through_the_compiler(hound):
    hound.write("traced.py", TRACED)
    flags = ("--oracles", "compile", "--dtypes", "int8,int16,int32,float32", "--fail-fast")
    (finding,) = fuzz(hound, "traced.total", *flags, "--time", "60s", status=1)["findings"]
    assert finding["call"].startswith("traced.total(x=int16[")


def test_a_sparse_result_that_cannot_be_read_is_a_finding(hound):
    hound.write("broken.py", BROKEN_SPARSE)
    flags = ("--oracles", "dense", "--dtypes", "float32", "--max-elements", 16, "--calls", 1500)
    report = fuzz(hound, "broken.kept", *flags, status=1)
    assert any("sparse tensors: it raises" in each["title"] for each in report["findings"])


@pytest.mark.parametrize(
    "api",
    [
        "torch.sparse.sum",
        "torch.ao.nn.quantized.functional.elu",
        pytest.param("tf.sparse.transpose", marks=needs("tensorflow")),
    ],
)
def test_an_api_without_dense_inputs_is_compared_with_its_twin(hound, api):
    flags = ("--oracles", "dense", "--invalid-share", 0, "--calls", 600, "--learn-time", "3s")
    (tally,) = fuzz(hound, api, *flags, status=CLEAN_OR_FINDINGS)["apis"]
    assert tally["comparisons"]["dense"] > 10
    assert tally["canaries"]["caught"] > 0


def test_a_native_method_gets_the_tensor_that_its_doc_leaves_out(hound):
    rules = hound.run("rules", "torch.Tensor.cdouble", "--learn-time", "2s", status=0).stdout
    assert "api torch.Tensor.cdouble(self: tensor" in rules
    assert "example (self=tensor(" in rules


@needs("tensorflow")
def test_a_list_of_strings_is_drawn_from_the_doc(hound):
    flags = ("--no-shipped-rules", "--learn-time", "1s", "--calls", 30, "--oracles", "crash")
    fuzz(hound, "tf.raw_ops.RaggedTensorToTensor", *flags, "--trace", "calls", status=(0, 1, 2))
    assert re.search(r'"row_partition_types":\["[A-Z_]+"', (hound.folder / "calls").read_text())
