# Compiled, l1_loss with a wider weight has another dtype.
import torch
import torch.nn.functional as F

x, weight = torch.tensor(1.0), torch.tensor(1.0, dtype=torch.float64)
assert torch.compile(F.l1_loss)(x, x, weight=weight).dtype == F.l1_loss(x, x, weight=weight).dtype
