import torch


def call(input, bias):
    return torch.nn.functional.layer_norm(input, (1,), bias=bias)


input = torch.tensor([1.0], dtype=torch.float16)
bias = torch.tensor([1.0], dtype=torch.float32)
want = call(input, bias)
got = torch.vmap(lambda bias: call(input, bias), -1)(
    torch.stack([(bias / 2).to(bias.dtype), bias], -1)
)[1]
assert got.dtype == want.dtype
