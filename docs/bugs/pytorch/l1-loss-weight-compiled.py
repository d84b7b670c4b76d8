import torch

f = lambda *xs: torch.nn.functional.l1_loss(xs[0], xs[1], weight=xs[2])
inputs = (torch.tensor(-1.0), torch.ones(2, 1), torch.tensor(-100.0))
torch.testing.assert_close(torch.compile(f)(*inputs), f(*inputs))
