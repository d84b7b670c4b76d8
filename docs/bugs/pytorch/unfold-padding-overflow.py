import torch
import torch.nn.functional as F

F.unfold(torch.ones(1, 2, 2), 2, dilation=2, padding=2**55)
