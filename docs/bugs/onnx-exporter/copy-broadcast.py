import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import torch


class Model(torch.nn.Module):
    def forward(self, x, y):
        return x.clone().copy_(y)


x = torch.zeros(2, 3)
y = torch.tensor([1.0, 2.0, 3.0])
want = Model()(x, y)
program = torch.onnx.export(Model().eval(), (x, y), dynamo=True)
got = program(x, y)[0]
torch.testing.assert_close(got, want)
