import importlib
import sys
from pathlib import Path

import pytest
import torch

ROOT = Path(__file__).resolve().parents[2]

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # about odd but valid calls


@pytest.fixture(scope="module")
def tensorhound(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TENSORHOUND_WORKSPACE", str(tmp_path_factory.mktemp("workspace")))
        patch.setattr(sys, "dont_write_bytecode", True)
        patch.syspath_prepend(ROOT / "python")
        patch.syspath_prepend(ROOT / "tests/targets")
        yield importlib.import_module("tensorhound")


def passes(function, args, kwargs):
    try:
        function(*args, **kwargs)
    except (RuntimeError, IndexError, TypeError, ValueError):
        return False
    return True


def test_inputs_are_real_valid_and_repeatable(tensorhound):
    calls = list(tensorhound.inputs("torch.outer", n=300, seed=1))
    assert len(calls) == 300
    assert sum(passes(torch.outer, *call) for call in calls) >= 285

    def shapes(api, seed):
        return [args[0].shape for args, _ in tensorhound.inputs(api, n=20, seed=seed)]

    assert (
        shapes(torch.outer, 1)
        == [args[0].shape for args, _ in calls[:20]]
        != shapes(torch.outer, 2)
    )


def test_invalid_inputs_of_an_own_module_are_rejected(tensorhound):
    project = importlib.import_module("known_rules").project
    assert not any(passes(project, *call) for call in tensorhound.inputs(project, valid=False))
    assert all(
        tensorhound.accepts(project, *args, **kwargs)
        for args, kwargs in tensorhound.inputs(project)
    )


def test_inputs_go_to_the_device(tensorhound):
    calls = tensorhound.inputs("torch.dot", n=5, device="meta")
    assert {args[0].device.type for args, _ in calls} == {"meta"}


def test_accepts_predicts_without_calling(tensorhound):
    x = torch.ones(4, 500)
    assert tensorhound.accepts("torch.gather", x, 1, torch.tensor([[499]]))
    assert tensorhound.accepts(torch.gather, x, dim=-1, index=torch.tensor([[0]]))
    assert not tensorhound.accepts("torch.gather", x, 1, torch.tensor([[500]]))
    assert not tensorhound.accepts("torch.gather", x, 2, torch.tensor([[0]]))
    assert not tensorhound.accepts("torch.gather", x, 1, "index")
    assert not tensorhound.accepts("torch.gather", x)


def test_a_class_has_two_sets_of_arguments(tensorhound):
    layer = tensorhound.Constructed(torch.nn.Linear, 3, 5)
    assert tensorhound.accepts(layer, torch.ones(2, 3))
    assert not tensorhound.accepts(layer, torch.ones(2, 4))
    calls = list(tensorhound.inputs("torch.nn.Softmin", n=50))
    assert (
        sum(passes(torch.nn.Softmin(*call.init[0], **call.init[1]), *call) for call in calls) >= 45
    )


def test_mistakes_say_what_to_do(tensorhound):
    with pytest.raises(tensorhound.Error, match=r"Did you mean torch\.gather"):
        tensorhound.inputs("torch.gahter")
    with pytest.raises(tensorhound.Error, match=r"Did you mean torch\.gather"):
        tensorhound.accepts("torch.gahter", 1)
    with pytest.raises(tensorhound.Error, match="Constructed"):
        tensorhound.accepts("torch.nn.Linear", 3, 5)
    with pytest.raises(tensorhound.Error, match="dotted name"):
        tensorhound.inputs(lambda x: x)


def test_an_error_ends_once_its_cause_is_mended(tensorhound, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(tensorhound.Error, match="cannot import"):
        tensorhound.accepts("late.halve", 2)
    (tmp_path / "late.py").write_text("def halve(n: int): return n // 2\n")
    importlib.invalidate_caches()
    assert tensorhound.accepts("late.halve", 2)
