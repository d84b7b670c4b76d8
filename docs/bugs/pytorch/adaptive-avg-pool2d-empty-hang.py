# Quantised adaptive_avg_pool2d loops over a huge empty result.
import torch
import torch.nn.functional as F

x = torch.quantize_per_tensor(torch.ones(6, 4, 5, 2), 1.0, 0, torch.qint32)
F.adaptive_avg_pool2d(x.contiguous(memory_format=torch.channels_last), (2**31 - 2, 0))
