# An out that is the input spoils histc.
import torch

x = torch.tensor([5.0])
assert torch.histc(x, bins=1, out=x) == 1
