# Found by tensorhound in MatMul (onnxruntime 1.32.0): Transpose, MatMul under extended, by its optimizer MatmulTransposeFusion: gives another result. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import numpy
import onnx
import os; os.environ['ORT_DISABLE_TELEMETRY'] = '1'; import onnxruntime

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
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    return session.run(None, {f"x{at}": x for at, x in enumerate(inputs)})

x0 = numpy.array([[-100.0, 100.0], [-2.0, -45.0]], numpy.dtype("float32"))
x1 = numpy.full((2,), 1.0, numpy.dtype("float32"))
want = call(x0, x1)[0]
got = call(x0, x1, level=onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED)[0]
message = "WRONG RESULT. Element [0] of the result is 0, and should be -102. No rounding is involved. Eager mode gives `want`."
print(f"got  {got.ravel()[0]}\nwant {want.ravel()[0]}")
assert got.shape == want.shape, message
numpy.testing.assert_allclose(got.ravel()[0] + numpy.float64(0), want.ravel()[0] + numpy.float64(0), rtol=0, atol=0, err_msg=message)
print("The bug is gone.")
