# An out that is the input spoils avg_pool3d.
import torch
import torch.nn.functional as F

x = torch.ones(1, 1, 1, 1)
assert F.avg_pool3d(x, 1, out=x) == 1
