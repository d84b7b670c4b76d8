import torch


def call(x1, x2):
    return torch.nn.CosineSimilarity()(x1, x2)


x1 = torch.tensor(1.0, dtype=torch.float16)
x2 = torch.tensor([[0]], dtype=torch.int64)
want = call(x1.double(), x2)
got = call(x1, x2)
torch.testing.assert_close(got, want, rtol=0, atol=9.54e-07, check_dtype=False)
