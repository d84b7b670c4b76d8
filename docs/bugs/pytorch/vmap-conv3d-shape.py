import torch


def call(input, weight, bias):
    return torch.nn.functional.conv3d(input, weight, bias=bias, stride=(1,))


input = torch.full((2, 1, 2, 1), 1.0, dtype=torch.float32)
weight = torch.full((2, 2, 1, 2, 1), 1.0, dtype=torch.float32)
bias = torch.full((2,), 1.0, dtype=torch.float32)
want = call(input, weight, bias)
got = torch.vmap(call)(
    torch.stack([(input / 2).to(input.dtype), input]),
    torch.stack([(weight / 2).to(weight.dtype), weight]),
    torch.stack([(bias / 2).to(bias.dtype), bias]),
)[1]
assert got.shape == want.shape
