import torch


def f(x, view, other):
    x.i0_()
    view.copy_(other)
    return x


x, other = (torch.ones((), requires_grad=True).clone() for _ in range(2))
torch.compile(f, backend="aot_eager")(x, x.squeeze(()), other)
