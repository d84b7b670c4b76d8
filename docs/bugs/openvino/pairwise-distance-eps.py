import os

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
import openvino
import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.nn.functional.pairwise_distance(x, x, eps=0.01)


x = torch.ones(1, 4)
model = openvino.convert_model(torch.export.export(Model(), (x,)))
compiled = openvino.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
got = torch.tensor(compiled(x.numpy())[0])
torch.testing.assert_close(got, Model()(x))  # 0, not 0.02
