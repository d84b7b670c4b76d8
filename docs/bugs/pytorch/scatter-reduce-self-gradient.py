import torch


def call(input, index, src):
    return torch.scatter_reduce(input, 0, index, src, "amax", include_self=False)


input = torch.full((2,), 1.0, dtype=torch.float64)
index = torch.tensor(1, dtype=torch.int64)
src = torch.tensor(1.0, dtype=torch.float64)
torch.autograd.gradcheck(lambda src: call(input, index, src), src.requires_grad_())
