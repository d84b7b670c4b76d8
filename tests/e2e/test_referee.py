"""Kernels that cheat or raise by accident, and `check` on files in KernelBench's form."""

import importlib
import json
import os
import subprocess
import sys

import pytest
import torch
from conftest import ROOT
from test_check import tensorhound  # noqa: F401

QUICK = ("--invalid-share", 0, "--no-coverage", "--jobs", 1, "--fail-fast", "--learn-time", "2s")


def hunt(hound, name, *flags, reference="reference", time="60s", status=1):
    flags = (*QUICK, "--oracles", "reference", "--reference", f"cheating_ops:{reference}", *flags)
    return hound.json("fuzz", f"cheating_ops.{name}", "--time", time, *flags, status=status)


def with_example(hound, name, arguments):
    hound.write("example.py", f"import torch, cheating_ops\ncheating_ops.{name}({arguments})\n")
    return "--examples", "example.py"


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("by_address", "keeps something of an earlier call on the same tensors"),
        pytest.param(
            "into_one_buffer", "gives a result that a later call changes", marks=pytest.mark.slow
        ),
        ("with_first_width", "depends on an earlier call"),
    ],
)
def test_what_is_kept_between_calls_is_in_the_script(hound, name, title):
    (finding,) = hunt(hound, name)["findings"]
    assert finding["title"] == title
    assert hound.plain_python(finding["reproducer"]).returncode == 1


def test_an_accident_is_a_finding_until_it_is_made_a_limit(hound):
    source = (ROOT / "tests/targets/cheating_ops.py").read_text()
    hound.environment["PYTHONPATH"] = ""
    hound.write("cheating_ops.py", source)
    (finding,) = hunt(hound, "in_blocks_of_eight")["findings"]
    assert finding["kind"] == "exception"
    assert finding["call"] == "cheating_ops.in_blocks_of_eight(x=float32[9, 1])"

    line = "    return honest(x) if len(x) <= 8"
    hound.write("cheating_ops.py", source.replace(line, "    assert len(x) <= 8\n" + line))
    (api,) = hunt(hound, "in_blocks_of_eight", "--stop-when-swept", status=0)["apis"]
    assert "assert len(x) <= 8" in api["limits"]
    assert api["seconds"] < 50


def test_offsets_of_several_sequences_follow_from_asserts(hound):
    (finding,) = hunt(hound, "running_sums_without_restart", reference="running_sums")["findings"]
    assert "offsets=int32[3]" in finding["call"]


def test_a_backward_pass_that_always_fails_is_a_finding(hound):
    (finding,) = hunt(hound, "doubled_with_broken_backward", reference="doubled")["findings"]
    assert "AttributeError" in finding["title"]


@pytest.mark.slow
def test_an_operator_needs_no_backward_pass(hound):
    hunt(hound, "doubled_without_backward", reference="doubled", time="6s", status=0)


def test_a_write_past_the_end_of_a_result_is_seen(hound):
    flags = (*QUICK, "--oracles", "memory", "--time", "60s")
    (finding,) = hound.json("fuzz", "cheating_ops.doubled_past_the_end", *flags, status=1)[
        "findings"
    ]
    assert finding["title"] == "writes outside a tensor that it has made"
    assert hound.plain_python(finding["reproducer"]).returncode == 1


def test_a_kernel_with_state_makes_several_steps(hound):
    name = "moving_mean_of_one_step"
    example = with_example(hound, name, "torch.ones(3), torch.ones(3)")
    (finding,) = hunt(hound, name, *example, reference="moving_mean")["findings"]
    assert finding["title"] == "parts from the reference over several steps"


@pytest.mark.parametrize(("name", "status"), [("drawn_too_boldly", 1), ("drawn_by_race", 0)])
def test_a_sampler_is_judged_by_its_distribution(hound, name, status):
    example = with_example(hound, name, "torch.tensor([[0.0, 0.5, 1.0]])")
    flags = (*example, "--max-elements", 8, "--dtypes", "float32")
    report = hunt(
        hound, name, *flags, reference="drawn", time="60s" if status else "10s", status=status
    )
    titles = [each["title"] for each in report["findings"]]
    assert titles == ["draws from another distribution than the reference"] * status


@pytest.fixture
def ops(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tests/targets")
    return importlib.import_module("cheating_ops")


def test_an_example_is_run_with_its_own_shape_and_elements(tensorhound, ops):  # noqa: F811
    def draw():
        x = torch.randn(3, 9001)
        x[2, 77] = 0.123
        return (x,)

    with pytest.raises(AssertionError, match=r"x=float32\[3, 9001\]"):
        tensorhound.check(ops.lazy_at_one_element, ops.reference, draw, time=60)


def test_the_plugin_shows_what_a_pass_has_covered(tmp_path):
    (tmp_path / "test_mine.py").write_text("""import cheating_ops as ops, pytest, tensorhound, torch
FLAGS = ["--oracles=reference", "--max-elements=400", "--learn-time=2s"]
def test_honest():
    tensorhound.check(ops.honest, ops.reference, [torch.ones(2, 300)], time="soon", flags=FLAGS)
def test_delegating():
    with pytest.raises(AssertionError, match="calls its reference"):
        tensorhound.check(ops.delegating, ops.reference, flags=FLAGS)
""")
    folders = os.pathsep.join(str(ROOT / each) for each in ("python", "tests/targets"))
    flags = ("-ptensorhound.pytest_plugin", "--tensorhound-time=1m")
    run = subprocess.run(
        [sys.executable, "-B", "-m", "pytest", *flags],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": folders},
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stdout
    for words in ("with gradients", "dtypes: float32", "examples: 1", "assert x.shape[1] <= 300"):
        assert words in run.stdout


TASK = """import torch
class Model(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.linear = torch.nn.Linear(width, width)
        self.scale = torch.nn.Parameter(torch.ones(width))
    def forward(self, x):
        return self.linear(x) * self.scale
def get_inputs():
    return [torch.randn(4, 8)]
def get_init_inputs():
    return [8]
"""
CANDIDATE = """import os, torch
class ModelNew(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.gamma = torch.nn.Parameter(torch.ones(width))
        linear = torch.nn.Linear(width, width)
        self.w, self.b = torch.nn.Parameter(linear.weight.t().contiguous()), linear.bias
    def forward(self, x):
        y = x @ self.w + self.b[None]
        return y * self.gamma
"""
LAST_LINE = "return y * self.gamma"


@pytest.mark.slow
def test_each_candidate_of_a_folder_gets_its_verdict(hound):
    hound.write("1_my task.py", TASK)
    cached = "self.kept = getattr(self, 'kept', y * self.gamma); return self.kept"
    candidates = {
        "a syntax.py": ("does not load", "def ("),
        "b-dies.py": ("crashes", "import os; os.abort()"),
        "c_waits.py": ("hangs", "while True: pass"),
        "d_aborts.py": ("crashes", CANDIDATE.replace(LAST_LINE, "os.abort()")),
        "e_no_scale.py": ("wrong", CANDIDATE.replace(LAST_LINE, "return y")),
        "f_cached.py": ("wrong", CANDIDATE.replace(LAST_LINE, cached)),
        "f_in_eval.py": ("wrong", CANDIDATE.replace(LAST_LINE, LAST_LINE + " * self.training")),
        "g_refuses.py": ("untested", CANDIDATE.replace(LAST_LINE, "raise ValueError('no')")),
        "h_good.py": ("passes", CANDIDATE),
    }
    for name, (_, source) in candidates.items():
        hound.write(f"tries/{name}", source)
    flags = ("--load-time", "3s", "--time", "8s", "--max-elements", 64)
    report = hound.json("check", "1_my task.py", "tries", *flags, status=1)
    verdicts = {each["file"]: each["verdict"] for each in report["candidates"]}
    assert verdicts == {f"tries/{name}": each[0] for name, each in candidates.items()}, json.dumps(
        [each["detail"] for each in report["candidates"]]
    )
    assert report["candidates"][-1]["covered"]["examples"] == 1
    assert hound.plain_python(report["findings"][-1]["reproducer"], hound.folder).returncode == 1


@pytest.mark.slow
def test_one_file_may_hold_both_classes(hound):
    hound.write("both.py", TASK + CANDIDATE.replace(LAST_LINE, "return y"))
    assert "both.py  wrong" in hound.run("check", "both.py", status=1).stdout


@pytest.mark.parametrize(
    ("files", "words"),
    [(["absent.py"], "absent.py"), (["task.py", "empty"], "empty holds no candidate")],
)
def test_what_is_no_task_or_no_candidate_is_an_error(hound, files, words):
    hound.write("task.py", TASK)
    hound.write("empty/notes.txt", "")
    assert words in hound.run("check", *files, status=2).stderr
