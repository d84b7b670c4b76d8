"""What only a real GPU shows: its driver in the jail, its lasting faults, and its rounding."""

import pytest
import torch

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch sees no GPU")

ON_GPU = ("--device", "cuda", "--oracles", "device", "--jobs", 1)
INPUTS_ON_GPU = ("--inputs-on", "cuda", "--invalid-share", 0, "--jobs", 1)
REFERENCE = ("--reference", "triton_ops:plain_double")


def test_products_and_convolutions_agree_with_the_cpu(hound):
    targets = ("torch.mm", "torch.nn.functional.conv2d")
    flags = ("--dtypes", "float32", "--invalid-share", 0, "--calls", 1500)
    apis = hound.json("fuzz", *targets, *ON_GPU, *flags, status=0)["apis"]
    assert [api["support"]["cuda"]["float32"] for api in apis] == ["agrees"] * 2


def test_an_illegal_access_is_pinned_on_its_call_and_the_next_api_is_unharmed(hound):
    targets = ("triton_ops.wild_read", "triton_ops.plain_double")
    report = hound.json("fuzz", *targets, *ON_GPU, "--invalid-share", 0, "--calls", 400, status=1)
    (finding,) = report["findings"]
    assert finding["call"] == "triton_ops.wild_read(x=float32[3])"
    assert finding["title"].startswith("a fault on the device")
    assert report["apis"][1]["support"]["cuda"]["float32"] == "agrees"
    assert [each["result"] for each in hound.json("replay", status=1)["findings"]] == ["fails"]


def test_an_illegal_access_of_a_kernel_is_a_finding(hound):
    flags = ("--oracles", "crash", "--calls", 400, "--fail-fast")
    (finding,) = hound.json("fuzz", "triton_ops.wild_read", *INPUTS_ON_GPU, *flags, status=1)[
        "findings"
    ]
    assert "illegal memory access" in finding["title"]


def test_a_layer_passes_every_oracle(hound):
    flags = (*INPUTS_ON_GPU, "--dtypes", "float32", "--calls", 500)
    (api,) = hound.json("fuzz", "torch.nn.PReLU", *flags, status=0)["apis"]
    assert api["comparisons"]["precision"] > 0


def test_an_index_that_a_kernel_rejects_with_an_assert_is_no_finding(hound):
    hound.write(
        "lookup.py",
        "import torch\n"
        "def pick(x: torch.Tensor, n: int):\n"
        "    return x.flatten()[torch.tensor([n], device=x.device)]\n",
    )
    hound.write(
        "r", "api lookup.pick(x: tensor, n: int)\nrequire numel(x) == 4 and n >= 0 and n < 5\n"
    )
    flags = ("--rules", "r", "--dtypes", "float32", "--oracles", "crash", "--calls", 20)
    (api,) = hound.json("fuzz", "lookup.pick", *INPUTS_ON_GPU, *flags, status=0)["apis"]
    assert 0 < api["valid_mode"]["valid_calls"] < api["valid_mode"]["calls"]


def test_a_correct_kernel_passes_every_oracle(hound):
    flags = (*INPUTS_ON_GPU, *REFERENCE, "--calls", 1000)
    (api,) = hound.json("fuzz", "triton_ops.double", *flags, status=0)["apis"]
    assert api["comparisons"]["reference"] > 0


def test_a_dropped_tail_is_found(hound):
    flags = (*INPUTS_ON_GPU, *REFERENCE, "--oracles", "reference", "--calls", 1000, "--fail-fast")
    (finding,) = hound.json("fuzz", "triton_ops.double_but_the_tail", *flags, status=1)["findings"]
    assert finding["title"] == "differs from the reference"


def test_offsets_of_32_bits(hound):
    flags = (*INPUTS_ON_GPU, "--oracles", "offsets", "--time", "90s", "--fail-fast")
    (finding,) = hound.json("fuzz", "triton_ops.first_column", *flags, status=1)["findings"]
    assert finding["oracle"] == "offsets"


def test_a_planted_miscompilation_is_found(hound):
    flags = ("--compiler", "faulty_backends:drops_clones", "--device", "cuda", "--calls", 40)
    report = hound.json("programs", "torch.clone", *flags, "--jobs", 1, "--no-coverage", status=1)
    assert any("shares memory" in each["title"] for each in report["findings"])


def test_mutants_of_a_model_agree_with_the_cpu(hound):
    flags = ("--device", "cuda", "--modes", "eager", "--mutants", 20, "--jobs", 1)
    assert hound.json("models", "textcnn", *flags, status=0)["mutants"] == 20


def test_products_of_jax_agree_with_the_cpu(hound):
    pytest.importorskip("jax")
    hound.write("products.py", "import jax\ndef gram(x: jax.Array):\n    return x @ x.T\n")
    hound.write("r", "api products.gram(x: tensor)\nrequire rank(x) == 2\n")
    flags = ("--rules", "r", "--dtypes", "float32", "--invalid-share", 0, "--calls", 30)
    (api,) = hound.json("fuzz", "products.gram", *ON_GPU, *flags, status=0)["apis"]
    assert api["support"]["cuda"]["float32"] == "agrees"
