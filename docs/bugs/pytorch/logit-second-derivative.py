import torch


def call(input):
    return torch.special.logit(input, eps=0.5)


input = torch.tensor(1.0, dtype=torch.float64)
torch.autograd.gradgradcheck(call, input.requires_grad_())
