# multi_margin_loss of an empty batch is uninitialised memory.
import torch
import torch.nn.functional as F

assert F.multi_margin_loss(torch.zeros(0, 1), torch.zeros(0, dtype=torch.int64)).isnan()
