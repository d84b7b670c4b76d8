import torch


def call(input, other):
    return torch.add(input, other, alpha=0)


input = torch.full((2, 1), 1.0, dtype=torch.float32)
other = torch.full((2, 1), 1, dtype=torch.int64)
want = call(input * (torch.arange(input.numel()).view(input.shape) * 3 % 5 < 3), other).to_dense()
got = call(
    (input * (torch.arange(input.numel()).view(input.shape) * 3 % 5 < 3)).to_sparse_csr(), other
).to_dense()
torch.testing.assert_close(got, want, rtol=0, atol=6.01e-05, check_dtype=False)
