import torch


def call(x0, x1, x2, x3):
    torch._foreach_addcmul_((x1,), (x0,), (x2,), x3)
    return [x0]


x0 = torch.tensor(1.0, dtype=torch.float32)
x1 = torch.tensor(1.0, dtype=torch.float32)
x2 = torch.tensor(1.0, dtype=torch.float32)
x3 = torch.tensor([1.0], dtype=torch.float32)
torch.compile(call, backend="aot_eager", fullgraph=True, dynamic=False)(x0, x1, x2, x3)
