# The gradient of lu_unpack raises with unpack_data=False.
import torch

x = torch.ones(1, 1, requires_grad=True)
_, lower, _ = torch.lu_unpack(x, torch.ones(1, dtype=torch.int32), unpack_data=False)
lower.sum().backward()
