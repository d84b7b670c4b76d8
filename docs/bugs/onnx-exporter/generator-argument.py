import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x + torch.rand(3, generator=torch.default_generator)


x = torch.zeros(3)
want = Model()(x)
program = torch.onnx.export(Model().eval(), (x,), dynamo=True)
got = program(x)[0]
assert got.shape == want.shape
