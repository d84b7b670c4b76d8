import torch


def call(input):
    return torch.nn.functional.lp_pool1d(input, 8, 1)


input = torch.tensor([[0.8, 0.92, 1.0], [0.1, 0.0, 0.78]], dtype=torch.float16)
want = call(input.double())
got = call(input)
torch.testing.assert_close(got, want, rtol=0, atol=0.0365, check_dtype=False)
