# rms_norm overflows in its squares.
import torch
import torch.nn.functional as F

assert F.rms_norm(torch.tensor([1e21]), (1,)) > 0.9
