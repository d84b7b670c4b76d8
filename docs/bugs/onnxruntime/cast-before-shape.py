import numpy
import onnx
import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

model = onnx.parser.parse_model("""
< ir_version: 10, opset_import: ["" : 21] >
program (float[1] x0, float[1] x1) => ( v3_0, v4_0) {
v0_0 = MatMul (x0, x1)
v1_0 = Cast <to: int = 9> (v0_0)
v2_0 = Shape (v1_0)
v3_0 = Identity (v0_0)
v4_0 = Identity (v2_0)
}""")


def call(*inputs, level):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = level
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
    return session.run(None, {f"x{at}": x for at, x in enumerate(inputs)})


x0 = numpy.array([1.0], numpy.dtype("float32"))
x1 = numpy.array([1.0], numpy.dtype("float32"))
call(x0, x1, level=onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC)
