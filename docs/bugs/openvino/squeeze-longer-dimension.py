import os

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
import openvino
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x.squeeze(1)


x = torch.ones(3, 2)
model = openvino.convert_model(torch.export.export(Model(), (x,)))
compiled = openvino.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
got = torch.tensor(compiled(x.numpy())[0])
torch.testing.assert_close(got, Model()(x))
