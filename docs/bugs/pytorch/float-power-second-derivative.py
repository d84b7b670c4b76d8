import torch


def call(exponent):
    return torch.float_power(0.0, exponent)


exponent = torch.tensor(1.0, dtype=torch.float64)
torch.autograd.gradgradcheck(call, exponent.requires_grad_())
