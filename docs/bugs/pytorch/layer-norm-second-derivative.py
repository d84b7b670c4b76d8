import torch

x, bias = (torch.ones(1, dtype=torch.float64, requires_grad=True) for _ in range(2))
y = torch.nn.functional.layer_norm(x, (1,), bias=bias)
sum(torch.autograd.grad(y, (x, bias), torch.ones_like(y), create_graph=True)).backward()
