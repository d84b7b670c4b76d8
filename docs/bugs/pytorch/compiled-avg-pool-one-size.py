import torch


def with_gradients(function, *inputs):
    xs = [x.detach().requires_grad_(x.is_floating_point()) for x in inputs]
    ys = function(*[x.clone() for x in xs])
    sum(
        (
            (y.flatten() * ((3 * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
            for y in ys
            if y.requires_grad
        )
    ).backward()
    return [*ys, *[x.grad for x in xs]]


def call(x0):
    return [torch.nn.functional.avg_pool2d(x0, 4, padding=(2,))]


x0 = torch.tensor([[[1.0]]], dtype=torch.float32)
with_gradients(torch.compile(call, fullgraph=True, dynamic=False), x0)
