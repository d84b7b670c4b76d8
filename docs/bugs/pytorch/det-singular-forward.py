import torch


def call(input):
    return torch.det(input)


input = torch.full((2, 2), 1.0, dtype=torch.float64)
torch.func.jacfwd(call)(input)
