import torch


def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()


def call(input, weight, offsets):
    return torch.nn.functional.embedding_bag(input, weight, offsets=offsets)


input = torch.full((414,), 1, dtype=torch.int64)
weight = torch.full((2, 1), 1.0, dtype=torch.bfloat16)
offsets = torch.full((2,), 0, dtype=torch.int64)
want = torch.autograd.functional.jacobian(
    lambda weight: weighted_sum(call(input, weight, offsets), 1), weight.double(), create_graph=True
)
got = torch.autograd.functional.jacobian(
    lambda weight: weighted_sum(call(input, weight, offsets), 1), weight, create_graph=True
)
torch.testing.assert_close(got, want, rtol=0, atol=0.875, check_dtype=False)
