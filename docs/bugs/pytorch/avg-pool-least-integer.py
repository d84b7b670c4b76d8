import torch
import torch.nn.functional as F

F.avg_pool2d(torch.tensor([[[-(2**63)]]]), 1, divisor_override=-1)
