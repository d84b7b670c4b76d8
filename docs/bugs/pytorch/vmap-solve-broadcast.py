import torch


def call(A, B):
    return torch.linalg.solve(A, B, left=False)


A = torch.tensor([[[1.0]]], dtype=torch.float32)
B = torch.full((2, 1), 1.0, dtype=torch.float32)
want = call(A, B)
got = torch.vmap(lambda B: call(A, B), -1)(torch.stack([(B / 2).to(B.dtype), B], -1))[1]
assert got.shape == want.shape
