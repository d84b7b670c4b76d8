import torch


def call(input):
    return torch.nn.functional.max_pool1d(input, (2,), padding=(1,), dilation=(2,))


input = torch.tensor([[1.0]], dtype=torch.float64)
torch.func.jvp(call, (input,), (torch.ones_like(input),))
