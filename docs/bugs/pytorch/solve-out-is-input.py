# An out that is an input spoils solve.
import torch

x = torch.tensor([[1j]])
assert torch.linalg.solve(torch.tensor([[1 + 0j]]), x, left=False, out=x) == 1j
