# Compiled, conv2d of integers with a floating bias has another dtype.
import torch
import torch.nn.functional as F

inputs = torch.ones(2, 3, 4).long(), torch.ones(1, 2, 2, 5).long(), torch.ones(1), 1, "same"
assert torch.compile(F.conv2d)(*inputs).dtype == F.conv2d(*inputs).dtype
