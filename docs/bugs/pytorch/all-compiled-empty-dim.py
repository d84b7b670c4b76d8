# Compiled, all with dim=() has another shape.
import torch

x = torch.zeros(1, 0)
assert torch.compile(torch.all)(x, dim=()).shape == torch.all(x, dim=()).shape
