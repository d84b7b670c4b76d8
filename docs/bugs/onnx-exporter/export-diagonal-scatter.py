import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import torch


class Model(torch.nn.Module):
    def forward(self, x, src):
        return torch.diagonal_scatter(x, src)


x = torch.zeros(3, 3)
src = torch.ones(3)
want = Model()(x, src)
program = torch.onnx.export(Model().eval(), (x, src), dynamo=True)
got = program(x, src)[0]
torch.testing.assert_close(got, want)
