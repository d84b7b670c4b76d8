import torch

log_input = torch.tensor([-2, 2], dtype=torch.int32)
target = torch.tensor([0.0, 100.0], dtype=torch.float64, requires_grad=True)
torch.nn.PoissonNLLLoss(full=True)(log_input, target).backward()
assert target.grad.isfinite().all(), target.grad
