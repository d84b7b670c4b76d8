import torch


def call(input):
    return torch.matrix_exp(input)


input = torch.full((2, 2), 1.0, dtype=torch.float16)
want = call(input.double())
got = call(input)
torch.testing.assert_close(
    got.flatten()[0], want.flatten()[0], rtol=0, atol=0.167, check_dtype=False
)
