"""`compare` on modules and files of one small network."""

import pytest

numpy = pytest.importorskip("numpy")
onnx = pytest.importorskip("onnx")
pytest.importorskip("onnxruntime")

NETS = """import numpy, torch
def old():
    layers = [torch.nn.Linear(8, 8, bias=False), torch.nn.Tanh()]
    layers += [torch.nn.Linear(8, 8, bias=False), torch.nn.Tanh()]
    for seed in (0, 2):
        weight = numpy.random.default_rng(seed).uniform(-0.5, 0.5, (8, 8))
        layers[seed].weight.data = torch.tensor(weight.T).float()
    return torch.nn.Sequential(*layers), torch.randn(16, 8)
def new():
    model, x = old()
    model[1] = torch.nn.Hardtanh()
    return model, x
"""


def write_file(hound, name, activation="Tanh", narrow=(), width=8):
    """The same network as NETS. The weights of the `narrow` layers are kept in int8."""
    make, nodes, weights, last = onnx.helper.make_node, [], {}, "x"
    for seed, kind in ((0, activation), (2, "Tanh")):
        weight = numpy.random.default_rng(seed).uniform(-0.5, 0.5, (8, 8)).astype("f")
        weights[f"w{seed}"] = weight if seed else weight[:width]
        if seed in narrow:
            weights["q"] = (weights.pop(f"w{seed}") * 32).round().astype("int8")
            weights["step"] = numpy.float32(1 / 32)
            nodes.append(make("DequantizeLinear", ["q", "step"], [f"w{seed}"]))
        nodes.append(make("MatMul", [last, f"w{seed}"], [f"p{seed}"], f"product{seed}"))
        nodes.append(make(kind, [f"p{seed}"], [last := f"a{seed}"], f"activation{seed}"))
    info = onnx.helper.make_tensor_value_info
    tensors = [onnx.numpy_helper.from_array(x, key) for key, x in weights.items()]
    graph = onnx.helper.make_graph(
        nodes, "net", [info("x", 1, [16, width])], [info(last, 1, [16, 8])], tensors
    )
    opsets = [onnx.helper.make_opsetid("", 21)]
    onnx.save(
        onnx.helper.make_model(graph, opset_imports=opsets, ir_version=10), hound.folder / name
    )


@pytest.fixture
def models(hound):
    hound.write("nets.py", NETS)
    write_file(hound, "old.onnx")
    write_file(hound, "new.onnx", activation="Sin")
    return hound


@pytest.mark.parametrize(
    ("trusted", "tested", "where"),
    [
        ("old.onnx", "new.onnx", "activation0"),
        ("nets.py:old", "new.onnx", "1"),
        pytest.param("nets.py:old", "nets.py:new", "1", marks=pytest.mark.slow),
    ],
)
def test_the_layer_at_which_two_models_part_is_named(models, trusted, tested, where):
    (finding,) = models.json("compare", trusted, tested, status=1)["findings"]
    assert finding["where"] == where


def test_a_script_passes_once_the_file_is_mended(models):
    (finding,) = models.json("compare", "old.onnx", "new.onnx", status=1)["findings"]
    assert models.plain_python(finding["reproducer"], models.folder).returncode == 1
    write_file(models, "new.onnx")
    assert models.plain_python(finding["reproducer"], models.folder).returncode == 0


def test_an_honest_conversion_passes_with_its_figures(models):
    openvino = pytest.importorskip("openvino")
    converted = openvino.Core().read_model(models.folder / "old.onnx")
    openvino.save_model(converted, models.folder / "old.xml", compress_to_fp16=False)
    (mode,) = models.json("compare", "old.onnx", "old.xml", status=0)["models"][0]["modes"]
    assert mode["result"] == "agrees"
    assert mode["outputs"][0]["largest_error"] < 1e-4
    assert mode["outputs"][0]["top1"] == 1


def test_a_quantised_copy_is_ranked_and_held_to_limits(models):
    write_file(models, "int8.onnx", narrow=[2])
    (mode,) = models.json("compare", "old.onnx", "int8.onnx", status=0)["models"][0]["modes"]
    assert mode["ranking"][0]["where"] == "product2"
    assert 0.99 < mode["outputs"][0]["cosine"] < 1
    report = models.json("compare", "old.onnx", "int8.onnx", "--max-error", 1e-4, status=1)
    assert "must be at most 0.0001" in report["findings"][0]["reason"]


def test_inputs_that_cannot_be_matched_are_listed_for_both_sides(models):
    write_file(models, "narrow.onnx", width=5)
    message = models.run("compare", "old.onnx", "narrow.onnx", status=2).stderr
    assert "old.onnx has x: float32[16, 8]. narrow.onnx has x: float32[16, 5]" in message
