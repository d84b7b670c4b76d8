import torch


def f(x, y):
    z = y / 2
    return (
        torch.div(x, 0.25, rounding_mode="floor").expand(-1, -1),
        z.view(torch.float32),
        z.expand(-1, -1, 5).view(150),
    )


results = torch.compile(f)(
    torch.ones(10, 1, requires_grad=True), torch.ones(10, 3, 5, requires_grad=True)
)
sum(result.sum() for result in results).backward()
