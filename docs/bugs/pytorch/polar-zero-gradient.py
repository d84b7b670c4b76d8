import torch

abs = torch.tensor(0.0, dtype=torch.float64, requires_grad=True)
angle = torch.tensor(1.0, dtype=torch.float64)
torch.autograd.gradcheck(torch.polar, (abs, angle))
