"""`models --as-is`, on small models and under back ends that get one layer wrong."""

import importlib.util
from pathlib import Path

import pytest

NETS = Path(__file__).resolve().parents[1] / "targets/as_is_nets.py"
needs_onnx = pytest.mark.skipif(
    not all(map(importlib.util.find_spec, ["onnxruntime", "onnxscript"])),
    reason="onnxruntime or onnxscript is not installed",
)
# On the CPU, PyTorch adds up the gradient of the bias in the input's own dtype.
POOLED_NORM = """import torch

class Net(torch.nn.LayerNorm):
    def forward(self, x):
        return super().forward(x).mean(1)

def build():
    return torch.nn.Sequential(Net(8)).eval(), torch.randn(1, 1500, 8)
"""


def review(factory, modes, *flags):
    return ("models", f"{NETS}:{factory}", "--as-is", "--modes", modes, *flags)


def under(backend, factory="encoder"):
    return review(factory, "compiled", "--compiler", backend)


def saved_onnx(hound, text):
    import onnx.parser

    model = onnx.parser.parse_model('<ir_version: 8, opset_import: ["": 17]>' + text)
    onnx.save(model, hound.folder / "net.onnx")


@pytest.mark.parametrize(
    ("fault", "where", "oracle"),
    [
        ("scale", "head.0", "output"),
        pytest.param("backward", "blocks.1.act", "gradient", marks=pytest.mark.slow),
        pytest.param("half_precision", "blocks.0.up", "output", marks=pytest.mark.slow),
        pytest.param("fusion", "blocks.2.act", "output", marks=pytest.mark.slow),
        ("other_sizes", "blocks.0.act", "output"),
        pytest.param("by_name", "blocks.1.down", "output", marks=pytest.mark.slow),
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


@pytest.mark.parametrize(
    ("factory", "fault", "oracle", "words"),
    [
        pytest.param(
            "streaming",
            "drops_writes",
            "state",
            "leaves a wrong model.state",
            marks=pytest.mark.slow,
        ),
        ("writing", "drops_writes", "state", "leaves a wrong args[1]"),
        ("mlp_on_ones", "stale", "output", "when it is called again with new values"),
        pytest.param(
            "training",
            "frozen_statistics",
            "state",
            "leaves a wrong model.1.running_mean",
            marks=pytest.mark.slow,
        ),
        ("training", "unscaled_dropout", "output", "2 (Dropout) has a wrong result"),
    ],
)
def test_a_fault_in_state_in_a_later_call_or_in_training_is_found(
    hound, factory, fault, oracle, words
):
    (finding,) = hound.json(*under("layer_backends:" + fault, factory), status=1)["findings"]
    assert finding["oracle"] == oracle
    assert words in finding["title"]
    hound.environment["FAULTS_FIXED"] = "1"
    assert hound.json("replay", status=0)["findings"][0]["result"] == "fixed"


def test_a_wrong_gradient_hides_no_wrong_result(hound):
    findings = hound.json(*under("layer_backends:two_faults", "mlp"), status=1)["findings"]
    assert sorted(each["oracle"] for each in findings) == ["gradient", "output"]


def test_right_models_with_state_agree_and_the_sentence_says_what_was_compared(hound):
    flags = (f"{NETS}:training", "--compiler", "aot_eager", "--strict")
    streaming, training = hound.json(
        *review("streaming", "compiled,exported,bfloat16", *flags), status=0
    )["models"]
    for model, states in ((streaming, 1), (training, 3)):
        counts = [(x["result"], x["calls"], x["states"]) for x in model["modes"]]
        assert counts == [("agrees", 3, states)] * 3
        assert "over 3 calls with new values" in model["sentence"]
        assert "The state that a call changes was compared." in model["sentence"]
    assert "train()" not in streaming["sentence"]
    assert "training in train() differs from eager mode only by rounding" in training["sentence"]
    assert "Dropout was off in bfloat16." in training["sentence"]


def test_state_outside_buffers_is_put_back_before_each_run(hound):
    (model,) = hound.json(*under("eager", "remembering"), "--strict", status=0)["models"]
    # Three items of the list, the last result, the count, the total and an input.
    assert [(x["result"], x["states"]) for x in model["modes"]] == [("agrees", 7)]


@pytest.mark.slow
def test_inductor_draws_the_same_dropout_as_eager_mode(hound):
    (model,) = hound.json(*under("inductor", "training"), "--strict", status=0)["models"]
    assert "Dropout was off" not in model["sentence"]


@needs_onnx
def test_a_model_in_training_goes_to_onnx_in_eval_and_the_sentence_says_so(hound):
    (model,) = hound.json(*review("training", "basic,float16"), status=0)["models"]
    assert "the model was in eval() in ONNX Runtime (basic)." in model["sentence"]
    assert [mode["states"] for mode in model["modes"]] == [0, 3]


@needs_onnx
def test_a_file_of_onnx_that_has_lost_the_state_is_found(hound):
    (finding,) = hound.json(*review("streaming", "unoptimized,basic"), status=1)["findings"]
    assert "when it is called again" in finding["title"]


@pytest.mark.parametrize(
    ("factory", "mode", "words"),
    [
        ("all_nan", "bfloat16", "the output of 0 is all NaN"),
        ("labels_of_nan", "bfloat16", "the output of 0 is all NaN"),
        ("chaotic", "bfloat16", "a wrong output 0 would pass"),
        ("sampling", "bfloat16", "draws random numbers"),
    ],
)
def test_an_agreement_that_shows_nothing_is_a_gap(hound, factory, mode, words):
    result = hound.run(*review(factory, mode), status=2)
    assert words in result.stderr
    assert "only by rounding" not in result.stdout


def test_a_failed_export_is_a_gap_though_another_mode_agrees(hound):
    result = hound.run(*review("branching", "exported,float16"), status=2)
    assert "branching in torch.export: " in result.stderr
    assert "only by rounding in float16: " in result.stdout
    assert "Not compared: torch.export." in result.stdout
    hound.run("report", status=2)
    hound.run("findings", "--write-baseline", "known", status=0)
    hound.run("report", "--baseline", "known", status=0)


def test_an_error_that_breaks_the_device_is_a_finding(hound):
    hound.environment["ABACUS_FAULTS"] = "sticky"
    flags = ("--import", "abacus", "--device", "abacus")
    report = hound.json(*review("flipping", "float16", *flags), status=1)
    assert ["illegal memory access" in each["title"] for each in report["findings"]] == [True]


def test_tf32_is_off_whatever_the_factory_has_set(hound):
    (model,) = hound.json(*review("exacting", "float16"), status=0)["models"]
    assert [mode["result"] for mode in model["modes"]] == ["agrees"]


def test_a_later_run_leaves_the_other_modes_in_the_report(hound):
    hound.run(*review("mlp", "bfloat16,float16"), status=0)
    hound.run(*review("mlp", "float16"), status=0)
    page = Path(hound.json("report", status=0)["html"]).read_text()
    for mode in ("bfloat16", "float16"):
        assert page.count(f"<td>{mode}<td>agrees") == page.count(f"<figcaption>{mode}: ") == 1


def test_a_compiler_that_raises_is_a_finding(hound):
    (finding,) = hound.json(*under("layer_backends:refusing"), status=1)["findings"]
    assert finding["kind"] == "exception"
    assert "lost a buffer" in finding["title"]


@needs_onnx
def test_a_right_model_agrees_in_every_mode_and_the_report_plots_it(hound):
    flags = ("--as-is", "--modes", "all", "--compiler", "aot_eager", "--jobs", 2)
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
    (report,) = hound.json("models", "net.onnx", "--as-is", "--modes", "onnx-all", status=0)[
        "models"
    ]
    assert [(mode["verdicts"], mode["gaps"]) for mode in report["modes"]] == [(6, [])]


@needs_onnx
@pytest.mark.slow
def test_a_model_with_over_a_gigabyte_of_weights_is_exported(hound):
    (model,) = hound.json(*review("wide_table", "basic"), status=0)["models"]
    assert [(x["result"], x["gaps"]) for x in model["modes"]] == [("agrees", [])]


@needs_onnx
def test_the_only_input_may_be_an_npy_file(hound):
    import numpy

    numpy.save(hound.folder / "x.npy", numpy.linspace(0, 1, 12, dtype="float32").reshape(3, 4))
    hound.write("x.txt", "1 2 3\n")
    command = ("models", "net.onnx", "--as-is", "--modes", "onnx", "--inputs")
    saved_onnx(hound, "net (float[N, 4] x) => (float[N, 4] y) { y = Sin(x) }")
    (report,) = hound.json(*command, "x.npy", status=0)["models"]
    assert report["sizes"][0] == [3, 4]
    assert [(x["name"], x["calls"]) for x in report["modes"]] == [
        ("basic", 3),
        ("extended", 3),
        ("all", 3),
    ]
    assert "is no .npz or .npy file" in hound.run(*command, "x.txt", status=2).stderr
    saved_onnx(hound, "net (float[3, 4] x, float[3, 4] z) => (float[3, 4] y) { y = Add(x, z) }")
    assert "write it with numpy.savez" in hound.run(*command, "x.npy", status=2).stderr


@needs_onnx
def test_an_onnx_file_past_the_limit_of_nodes_is_refused(hound):
    nodes = " ".join(f"v{at + 1} = Neg(v{at})" for at in range(20_001))
    saved_onnx(hound, f"net (float[2] v0) => (float[2] v20001) {{ {nodes} }}")
    assert "the limit is 20000" in hound.run("models", "net.onnx", "--as-is", status=2).stderr


def test_the_help_names_each_mode(hound):
    text = hound.run("models", "--help", status=0).stdout.partition("--modes")[2]
    assert all(x in text.partition("--device")[0] for x in ("exported", "bfloat16", "onnx-all"))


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


def test_a_total_that_is_kept_in_bfloat16_gets_a_script_of_its_layer(hound):
    hound.write("pooled.py", POOLED_NORM)
    report = hound.json("models", "pooled.py:build", "--as-is", "--modes", "bfloat16", status=1)
    (finding,) = report["findings"]
    assert "class Part" in Path(finding["reproducer"]).read_text()
    assert "WRONG RESULT" in hound.plain_python(finding["reproducer"]).stderr
