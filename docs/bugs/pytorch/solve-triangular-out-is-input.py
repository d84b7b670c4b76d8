# An out that is an input spoils solve_triangular.
import torch

x = torch.ones(1, 1)
assert torch.linalg.solve_triangular(x, torch.zeros(1, 1), upper=False, out=x) == 0
