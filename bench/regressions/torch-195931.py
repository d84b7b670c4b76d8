"""The gradient of clamp is one for an input that lies exactly on a bound."""

import torch

t = torch.tensor([-3.0, 0.0, 1.0, 2.0, 5.0], requires_grad=True)
t.clamp(0.0, 2.0).sum().backward()
assert t.grad.tolist() == [0.0, 1.0, 1.0, 1.0, 0.0], t.grad
