import torch


class Model(torch.nn.Module):
    def forward(self, x, target, weight):
        return torch.nn.functional.l1_loss(x, target, weight=weight)


inputs = torch.tensor([1.0, 5.0]), torch.zeros(2), torch.tensor([3.0, 1.0])
# The weight is lost before OpenVINO sees the program.
got = torch.export.export(Model(), inputs).module()(*inputs)
torch.testing.assert_close(got, Model()(*inputs))  # 3, not 2
