import torch


def call(input):
    return torch.pinverse(input, rcond=0.5)


input = torch.tensor([[1.0, 3.0], [4.0, 3.0]], dtype=torch.float64)
torch.autograd.gradcheck(call, input.requires_grad_())
