import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import torch


class Model(torch.nn.Module):
    def forward(self, x, scalars):
        y = x.clone()
        torch._foreach_addcmul_([y], [x], [x], scalars)
        return y


x = torch.ones(3)
scalars = torch.tensor([2.0])
want = Model()(x, scalars)
program = torch.export.export(Model(), (x, scalars)).run_decompositions()
got = program.module()(x, scalars)
torch.testing.assert_close(got, want)
