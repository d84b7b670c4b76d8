import torch


def call(input, target):
    return torch.nn.SoftMarginLoss()(input, target)


input = torch.tensor(-100.0, dtype=torch.float32)
target = torch.tensor(1.0, dtype=torch.float32)
want = call(input.double(), target.double())
got = call(input, target)
torch.testing.assert_close(got, want, rtol=0, atol=0.0118, check_dtype=False)
