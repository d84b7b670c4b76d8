# batch_norm with a running mean of integers.
import torch
import torch.nn.functional as F

mean = torch.tensor([1]).expand(2)
F.batch_norm(torch.ones(1, 2), mean, torch.ones(2), bias=torch.ones(2))
