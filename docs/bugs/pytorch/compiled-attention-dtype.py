import torch


def call(x0, x1, x2):
    v1 = x0.permute(0, 2, 1, 3)
    v2 = x1.permute(0, 2, 1, 3)
    v3 = x2.permute(0, 2, 1, 3)
    v4 = torch.div(v1, 0.66666)
    v5 = torch.transpose(v2, -2, -1)
    v6 = torch.matmul(v4, v5)
    v7 = torch.softmax(v6, dim=-1)
    v8 = v7.to(torch.float16)
    v9 = v3.to(torch.float16)
    v10 = torch.matmul(v8, v9)
    return [v10]


x0 = torch.full((1, 1, 2, 2), 1.0, dtype=torch.float32)
x1 = torch.full((2, 2, 1, 2), 1.0, dtype=torch.float32)
x2 = torch.full((2, 2, 2, 2), 1.0, dtype=torch.float32)
want = call(x0, x1, x2)[0]
got = torch.compile(call, fullgraph=True, dynamic=False)(x0, x1, x2)[0]
assert got.dtype == want.dtype
