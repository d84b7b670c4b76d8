# The gradient of householder_product is NaN where a reflection is singular.
import torch
from torch.autograd import gradcheck


def real(values):
    return torch.tensor(values, dtype=torch.float64, requires_grad=True)


gradcheck(torch.linalg.householder_product, (real([[1]]), real([1])))
