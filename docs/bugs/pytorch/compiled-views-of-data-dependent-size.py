import torch


def compare(function, inputs, backend="inductor"):
    torch.testing.assert_close(
        torch.compile(function, backend=backend, fullgraph=True)(*inputs()), function(*inputs())
    )


def f(x):
    y = torch.where(x)[2].expand(0, 125).view(torch.complex64)
    return y, y.expand(0, 125).permute(0, 1)


compare(f, lambda: [torch.ones(5, 5, 5)], "aot_eager")
