# avg_pool2d and avg_pool3d divide the least int64 by a divisor_override of -1, and end with SIGFPE.
import torch
import torch.nn.functional as F

F.avg_pool2d(torch.tensor([[[-(2**63)]]]), 1, divisor_override=-1)
