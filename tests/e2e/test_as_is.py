"""`models --as-is`, on small models and under back ends that get one layer wrong."""

import importlib.util
from pathlib import Path

import pytest

NETS = Path(__file__).resolve().parents[1] / "targets/as_is_nets.py"
needs_onnx = pytest.mark.skipif(
    not all(map(importlib.util.find_spec, ["onnxruntime", "onnxscript"])),
    reason="onnxruntime or onnxscript is not installed",
)


def under(backend):
    return ("models", f"{NETS}:encoder", "--as-is", "--modes", "compiled", "--compiler", backend)


@pytest.mark.parametrize(
    ("fault", "where", "oracle"),
    [
        ("scale", "head.0", "output"),
        ("backward", "blocks.1.act", "gradient"),
        pytest.param("half_precision", "blocks.0.up", "output", marks=pytest.mark.slow),
        ("fusion", "blocks.2.act", "output"),
        ("other_sizes", "blocks.0.act", "output"),
        ("by_name", "blocks.1.down", "output"),
    ],
)
def test_the_wrong_layer_is_named_and_has_a_short_script(hound, fault, where, oracle):
    (finding,) = hound.json(*under("layer_backends:" + fault), status=1)["findings"]
    assert (finding["where"], finding["oracle"]) == (where, oracle)
    script = Path(finding["reproducer"]).read_text()
    assert len(script.splitlines()) < 30
    assert ("as_is_nets.encoder()" in script) == (fault == "by_name")
    if fault in ("backward", "by_name"):
        assert "WRONG RESULT" in hound.plain_python(finding["reproducer"]).stderr
        hound.environment["FAULTS_FIXED"] = "1"
        assert hound.json("replay", status=0)["findings"][0]["result"] == "fixed"


def test_a_compiler_that_raises_is_a_finding(hound):
    (finding,) = hound.json(*under("layer_backends:refusing"), status=1)["findings"]
    assert finding["kind"] == "exception"
    assert "lost a buffer" in finding["title"]


@needs_onnx
def test_a_right_model_agrees_in_every_mode_and_the_report_plots_it(hound):
    flags = ("--as-is", "--compiler", "aot_eager", "--jobs", 2)
    (model,) = hound.json("models", f"{NETS}:counting", *flags, status=0)["models"]
    assert [(x["result"], x["sizes"], x["gaps"]) for x in model["modes"]] == [("agrees", 3, [])] * 8
    assert "only by rounding" in model["sentence"]
    page = Path(hound.json("report", status=0)["html"]).read_text()
    assert model["sentence"] in page
    assert "<title>conv: " in page


def test_the_layer_that_overflows_in_half_precision_is_named(hound):
    flags = ("--as-is", "--modes", "bfloat16,float16")
    report = hound.json("models", f"{NETS}:overflowing", *flags, status=1)
    assert [mode["result"] for mode in report["models"][0]["modes"]] == ["agrees", "differs"]
    assert [(x["where"], x["severity"]) for x in report["findings"]] == [("1", "imprecise")]


@needs_onnx
def test_an_onnx_file_runs_on_its_own_inputs_and_external_weights(hound):
    import numpy
    import onnx.parser

    model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["": 17]>
        net (float[N, 40] x) => (float[N, 40] y) { a = MatMul(x, w) b = Relu(a) y = Softmax(b) }""")
    weights = numpy.random.default_rng(0).normal(size=(40, 40)).astype("float32")
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    onnx.save(model, hound.folder / "net.onnx", save_as_external_data=True, location="net.data")
    numpy.savez(hound.folder / "good.npz", x=weights[:5])
    numpy.savez(hound.folder / "bad.npz", z=weights[:5])
    command = ("models", "net.onnx", "--as-is", "--inputs")
    (report,) = hound.json(*command, "good.npz", status=0)["models"]
    assert report["sizes"] == [[5, 40], [6, 40], [7, 40]]
    assert [mode["result"] for mode in report["modes"]] == ["agrees"] * 3
    assert "the model takes ['x']" in hound.run(*command, "bad.npz", status=2).stderr


@needs_onnx
def test_weights_past_two_gigabytes_are_judged_layer_by_layer(hound):
    import onnx.parser

    model = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["": 17]>
        net (int64[2] ids) => (float[2, 8] y) { a = Gather(w, ids) b = Cos(a) y = Softmax(b) }""")
    table = model.graph.initializer.add(name="w", data_type=1, dims=[70_000_000, 8])
    table.data_location = onnx.TensorProto.EXTERNAL
    table.external_data.add(key="location", value="net.data")
    (hound.folder / "net.onnx").write_bytes(model.SerializeToString())
    with open(hound.folder / "net.data", "wb") as data:
        data.truncate(4 * 8 * table.dims[0])
    (report,) = hound.json("models", "net.onnx", "--as-is", "--modes", "all", status=0)["models"]
    assert [(mode["verdicts"], mode["gaps"]) for mode in report["modes"]] == [(4, [])]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "needs a model of your own"),
        ([f"{NETS}:encoder", "--modes", "graph"], "Choose among compiled, exported"),
        ([f"{NETS}:Cache"], "not an nn.Module"),
        ([f"{NETS}:overflowing", "--modes", "float16", "--device", "nowhere"], "--device"),
    ],
)
def test_what_cannot_be_compared_is_named(hound, arguments, words):
    assert words in hound.run("models", "--as-is", *arguments, status=2).stderr
