import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.special.log_ndtr(x)


x = torch.tensor([-6.0])
want = Model()(x)
program = torch.onnx.export(Model().eval(), (x,), dynamo=True)
got = program(x)[0]
torch.testing.assert_close(got, want, rtol=1e-3, atol=1e-3)
