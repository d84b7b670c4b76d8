import os

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
import openvino
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x.clone().ge_(0.5)


x = torch.tensor([0.0, 1.0])
model = openvino.convert_model(torch.export.export(Model(), (x,)))
compiled = openvino.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
got = torch.tensor(compiled(x.numpy())[0])
torch.testing.assert_close(got, Model()(x))  # bool, not float32
