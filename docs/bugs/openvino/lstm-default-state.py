import os

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
import openvino
import torch

layer = torch.nn.LSTM(3, 4).eval()
x = torch.ones(5, 2, 3)
model = openvino.convert_model(torch.export.export(layer, (x,)))
# Raises "Can not create StaticMemory object. The memory desc is undefined".
compiled = openvino.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
got = torch.tensor(compiled(x.numpy())[0])
torch.testing.assert_close(got, layer(x)[0])
