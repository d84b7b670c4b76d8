import torch


def f(x, y):
    x.mul_(y)
    return y.tril_()


x, y = (torch.ones(1, 1, requires_grad=True).clone() for _ in range(2))
torch.compile(f, backend="aot_eager")(x, y).sum().backward()
