import torch


def compare(function, inputs, backend="inductor"):
    torch.testing.assert_close(
        torch.compile(function, backend=backend, fullgraph=True)(*inputs()), function(*inputs())
    )


def f(x):
    torch.unsafe_chunk(x, 2)[1].mul_(0)
    return x


compare(f, lambda: [torch.ones(2)], "aot_eager")
