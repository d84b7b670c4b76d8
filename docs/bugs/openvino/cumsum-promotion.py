import os

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
import openvino
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x.cumsum(0)


x = torch.tensor([200, 200], dtype=torch.uint8)
model = openvino.convert_model(torch.export.export(Model(), (x,)))
compiled = openvino.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
got = torch.tensor(compiled(x.numpy())[0])
torch.testing.assert_close(got, Model()(x))  # ends in uint8 144, not int64 400
