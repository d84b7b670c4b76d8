import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import torch


class Model(torch.nn.Module):
    def forward(self, x, index, src):
        return x.scatter_add(1, index, src)


x = torch.zeros(1, 2)
index = torch.tensor([[1]])
src = torch.ones(1, 2)
want = Model()(x, index, src)
program = torch.onnx.export(Model().eval(), (x, index, src), dynamo=True)
got = program(x, index, src)[0]
torch.testing.assert_close(got, want)
