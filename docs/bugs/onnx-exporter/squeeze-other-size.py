import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return x.squeeze(0)


x = torch.ones(2, 3)
want = Model()(x)
program = torch.onnx.export(Model().eval(), (x,), dynamo=True)
got = program(x)[0]
torch.testing.assert_close(got, want)
