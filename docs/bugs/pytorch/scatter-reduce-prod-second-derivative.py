import torch
from torch.autograd import gradgradcheck


def real(values):
    return torch.tensor(values, dtype=torch.float64, requires_grad=True)


index = torch.tensor(1)
gradgradcheck(lambda x, y: x.scatter_reduce(0, index, y, "prod"), (real([1, 1]), real([0, 1])))
