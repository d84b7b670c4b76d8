import torch


def gradient(function):
    a = torch.tensor([[1.0, 2, 1], [0, 2, 1], [2, 0, 2]])
    b = torch.ones(1, 3, requires_grad=True)
    y = function(a.requires_grad_(), b)
    (y * torch.arange(y.numel()).view(y.shape)).sum().backward()
    return b.grad


f = lambda a, b: torch.linalg.solve(a, b, left=False).unfold(1, 2, 1)
torch.testing.assert_close(gradient(torch.compile(f, backend="aot_eager")), gradient(f))
