import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import torch


class Model(torch.nn.Module):
    def forward(self, x):
        return torch.fft.hfft2(x)


x = torch.ones(4, 5)
sizes = ({0: torch.export.Dim.AUTO, 1: torch.export.Dim.AUTO},)
want = Model()(x)
program = torch.onnx.export(Model().eval(), (x,), dynamo=True, dynamic_shapes=sizes)
got = program(x)[0]
torch.testing.assert_close(got, want, rtol=1e-3, atol=1e-3)
