import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnx
import onnxruntime

model = onnx.parser.parse_model("""
< ir_version: 10, opset_import: ["" : 21] >
program (float[2,4,32,32] x, float[2,4,32,32] y) => (sum_out, conv_out)
<int64[8] pads = {0,0,0,0,0,0,0,0}, float[2,4,1,1] w = {1,1,1,1,1,1,1,1}, float[2] b = {0,0}>
{
sum = Add (x, y)
padded = Pad <mode = "constant"> (sum, pads)
conv = Conv <strides = [1,1], pads = [0,0,0,0], dilations = [1,1], group = 1> (padded, w, b)
sum_out = Identity (sum)
conv_out = Identity (conv)
}""")
onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
