import numpy
import onnx
import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

model = onnx.parser.parse_model("""
< ir_version: 10, opset_import: ["" : 21] >
program (float[2,2] x0, float[2] x1) => ( v2_0) {
v0_0 = Transpose (x0)
v1_0 = MatMul (v0_0, x1)
v2_0 = Identity (v1_0)
}""")


def call(*inputs, level=onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = level
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
    return session.run(None, {f"x{at}": x for at, x in enumerate(inputs)})


x0 = numpy.array([[-100.0, 100.0], [-2.0, -45.0]], numpy.dtype("float32"))
x1 = numpy.full((2,), 1.0, numpy.dtype("float32"))
want = call(x0, x1)[0]
got = call(x0, x1, level=onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED)[0]
numpy.testing.assert_allclose(got.ravel()[0], want.ravel()[0], rtol=0, atol=0)
