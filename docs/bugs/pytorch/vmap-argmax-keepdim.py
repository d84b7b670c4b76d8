import torch


def call(input):
    return torch.argmin(input, keepdim=True)


input = torch.tensor([[1.0]], dtype=torch.float32)
want = call(input)
got = torch.vmap(call)(torch.stack([(input / 2).to(input.dtype), input]))[1]
assert got.shape == want.shape
