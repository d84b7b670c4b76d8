import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import torch


class Model(torch.nn.Module):
    def forward(self, indices, weight, offsets):
        return torch.nn.functional.embedding_bag(indices, weight, offsets)


indices = torch.tensor([1, 2], dtype=torch.int32)
weight = torch.ones(3, 2)
offsets = torch.tensor([0], dtype=torch.int32)
want = Model()(indices, weight, offsets)
program = torch.onnx.export(Model().eval(), (indices, weight, offsets), dynamo=True)
got = program(indices, weight, offsets)[0]
torch.testing.assert_close(got, want)
