# The gradient of index_copy raises for a tensor without axes and a repeated index.
import torch

source = torch.ones(2, requires_grad=True)
torch.index_copy(torch.tensor(1.0), 0, torch.tensor([0, 0]), source).backward()
