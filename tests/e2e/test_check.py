"""tensorhound.check(), called as a user's test would, on kernels that are defined right here."""

import importlib
import sys
from pathlib import Path

import pytest
import torch

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def tensorhound(tmp_path, monkeypatch):
    monkeypatch.setenv("TENSORHOUND_WORKSPACE", str(tmp_path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(ROOT / "python")
    return importlib.import_module("tensorhound")


def row_sums(x: torch.Tensor) -> torch.Tensor:
    assert x.is_floating_point()
    assert x.dim() == 2
    return x.sum(1)


def test_a_closure_fails_with_its_shrunk_case_until_it_is_mended(tensorhound):
    def run(most, time, *flags):
        def blocked_sums(x: torch.Tensor):
            return row_sums(x[..., :most])

        tensorhound.check(blocked_sums, reference=row_sums, time=time, flags=flags)

    with pytest.raises(AssertionError, match=r"differs from the reference\n.*x=float32\[1, 129\]"):
        run(128, 120)
    # These limits leave only the stored case to show it.
    with pytest.raises(AssertionError, match=r"\[1, 129\]"):
        run(128, 120, "--dtypes=bfloat16", "--max-elements=4")
    run(None, 12, "--oracles=reference", "--no-coverage")


def test_a_failure_that_cannot_be_tried_again_stays_open(tensorhound):
    def run(is_first):
        def sums(x: torch.Tensor):
            return row_sums(x) + 1

        def scaled_sums(x: torch.Tensor, scale: float):
            return row_sums(x) * scale

        scaled_sums.__name__ = "sums"
        reference = (lambda x: row_sums(x)) if is_first else (lambda x, scale: scale * row_sums(x))
        flags = ["--oracles=reference"]
        tensorhound.check(
            sums if is_first else scaled_sums, reference, time=60 if is_first else 2, flags=flags
        )

    with pytest.raises(AssertionError, match="differs from the reference"):
        run(True)
    with pytest.raises(AssertionError, match="cannot tell whether it is fixed"):
        run(False)


class Squares(torch.autograd.Function):
    @staticmethod
    def forward(context, x: torch.Tensor):
        context.save_for_backward(x)
        return x * x

    @staticmethod
    def backward(context, incoming):
        (x,) = context.saved_tensors
        return 2 * x * incoming.as_strided(x.shape, x.contiguous().stride()).clone()


def test_a_backward_pass_that_ignores_strides(tensorhound):
    with pytest.raises(AssertionError, match="another gradient than the reference"):
        tensorhound.check(Squares, torch.square, [torch.ones(3)], 120, dtypes=[torch.float32])


@torch.library.custom_op("checked::accumulate", mutates_args=("total",))
def accumulate(total: torch.Tensor, x: torch.Tensor) -> None:
    total += x.mul_(2)


def test_a_custom_operator_is_held_to_its_schema(tensorhound):
    with pytest.raises(AssertionError, match=r"test_schema of torch\.library\.opcheck"):
        tensorhound.check(torch.ops.checked.accumulate, time=120, flags=["--oracles=variants"])


@torch.library.custom_op("checked::by_columns", mutates_args=())
def by_columns(x: torch.Tensor) -> torch.Tensor:
    return x.mT.clone(memory_format=torch.contiguous_format).mT


by_columns.register_fake(lambda x: x.new_empty(x.shape))


def test_a_fake_kernel_is_held_to_the_strides_of_the_real_one(tensorhound):
    with pytest.raises(AssertionError, match=r"test_faketensor of torch\.library\.opcheck"):
        tensorhound.check(torch.ops.checked.by_columns, time=120, flags=["--oracles=variants"])


class Scale(torch.nn.Module):
    def __init__(self, width: int):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.ones(width))

    def forward(self, x: torch.Tensor):
        assert x.shape[-1:] == self.weight.shape
        return x * self.weight


class FusedScale(Scale):
    def forward(self, x: torch.Tensor):
        return super().forward(x) + (self.weight - self.weight.detach())


@pytest.mark.parametrize(
    "make", [lambda layer: layer, lambda layer: layer(37)], ids=["class", "instance"]
)
def test_the_gradient_of_a_layers_weights(tensorhound, make):
    with pytest.raises(AssertionError, match="gives its weights another gradient"):
        tensorhound.check(make(FusedScale), make(Scale), time=120, dtypes=["float32"])


runs = []


def racy(x: torch.Tensor):
    runs.append(None)
    return row_sums(x) + (len(runs) % 5 == 0)


def test_a_result_that_varies(tensorhound):
    with pytest.raises(AssertionError, match="from one run to the next"):
        tensorhound.check(racy, row_sums, time=120)


@pytest.mark.slow
def test_a_triton_kernel_with_offsets_of_32_bits(tensorhound, monkeypatch):
    pytest.importorskip("triton")
    monkeypatch.syspath_prepend(ROOT / "tests/targets")
    kernel = importlib.import_module("triton_ops").first_column
    with pytest.raises(AssertionError, match=r"2\^31 elements apart|under with_rows_far_apart"):
        tensorhound.check(kernel, time=120, flags=["--oracles=offsets", "--invalid-share=0"])


def test_what_cannot_be_checked_is_an_error(tensorhound):
    with pytest.raises(TypeError, match="reference must be callable"):
        tensorhound.check(row_sums, "row_sums")
    with pytest.raises(tensorhound.Error, match="--time: 'soon' is not a duration"):
        tensorhound.check(row_sums, time="soon")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "index"),
    [(module, n) for module, count in (("ops", 20), ("numpy_ops", 10)) for n in range(count)],
)
def test_a_correct_function_passes(tensorhound, monkeypatch, module, index):
    monkeypatch.syspath_prepend(ROOT / "tests/targets")
    function, reference = importlib.import_module(f"correct_{module}").PAIRS[index]
    tensorhound.check(function, reference, time=15)
