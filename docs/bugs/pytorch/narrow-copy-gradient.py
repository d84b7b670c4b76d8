import torch


def call(input):
    return torch.narrow_copy(input, 0, -1, 1)


input = torch.tensor([1.0], dtype=torch.float64)
torch.autograd.gradcheck(call, input.requires_grad_())
