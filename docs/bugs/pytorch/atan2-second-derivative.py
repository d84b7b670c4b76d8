# The second derivative of atan2 overflows for tiny inputs. In float64 it is about 2e22.
import torch

y, x = torch.tensor(7e-12, requires_grad=True), torch.tensor(0.0, requires_grad=True)
(slope,) = torch.autograd.grad(torch.atan2(y, x), x, create_graph=True)
assert torch.autograd.grad(slope, y)[0].isfinite()
