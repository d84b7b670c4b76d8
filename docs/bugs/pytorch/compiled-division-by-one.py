import torch


def with_effects(results, *inputs):
    tensors = [*results, *inputs]
    return tensors + [
        torch.tensor(sum((torch._C._is_alias_of(y, z) for z in tensors))) for y in results
    ]


def call(x0, x1, x2):
    v1 = torch.addmv(x1, x0, x2)
    v2 = torch.div(v1, 1.0)
    return [v1, v2]


x0 = torch.tensor([[1.0]], dtype=torch.float32)
x1 = torch.tensor(1.0, dtype=torch.float32)
x2 = torch.tensor([1.0], dtype=torch.float32)
want = with_effects(call(x0, x1, x2), x0, x1, x2)[5]
got = with_effects(torch.compile(call, fullgraph=True, dynamic=False)(x0, x1, x2), x0, x1, x2)[5]
torch.testing.assert_close(got, want, rtol=0, atol=0, check_dtype=False)
