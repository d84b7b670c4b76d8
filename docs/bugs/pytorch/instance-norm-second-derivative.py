# The second derivative of instance_norm raises with a bias and no weight.
import torch

x, bias = torch.ones(1, 1, 2, requires_grad=True), torch.ones(1, requires_grad=True)
mean, variance = torch.ones(1), torch.ones(1)
y = torch.nn.functional.instance_norm(x, mean, variance, bias=bias, use_input_stats=False)
sum(g.sum() for g in torch.autograd.grad(y.sum(), (x, bias), create_graph=True)).backward()
