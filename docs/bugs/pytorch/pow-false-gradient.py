# The gradient of pow at zero is NaN for an exponent of False, and zero for an exponent of 0.
import torch

x = torch.tensor(0.0, requires_grad=True)
torch.pow(x, False).backward()
assert x.grad == 0
