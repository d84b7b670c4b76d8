import torch


def call(input):
    return torch.nanmean(input)


input = torch.full((65537,), 1.0, dtype=torch.float16)
want = call(input.double())
got = call(input)
torch.testing.assert_close(got, want, rtol=0, atol=0.0157, check_dtype=False)
