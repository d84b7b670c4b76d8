import torch
from torch.autograd import gradcheck


def real(values):
    return torch.tensor(values, dtype=torch.float64, requires_grad=True)


gradcheck(lambda x: torch.linalg.lstsq(x, real([1, 1]), rcond=0.5)[0], real([[1, 0.5], [0, 0.06]]))
