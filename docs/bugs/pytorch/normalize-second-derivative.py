import torch


def call(input):
    return torch.nn.functional.normalize(input, dim=0, eps=1.0)


input = torch.tensor(0.0, dtype=torch.float64)
torch.autograd.gradgradcheck(call, input.requires_grad_())
