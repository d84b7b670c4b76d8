import torch


def with_effects(results, *inputs):
    tensors = [*results, *inputs]
    return tensors + [
        torch.tensor(sum((torch._C._is_alias_of(y, z) for z in tensors))) for y in results
    ]


def call(x0):
    v1 = torch.nn.functional.max_pool1d_with_indices(x0, (2,))[0]
    v2 = torch.squeeze(v1, 1)
    v1.mul_(1.0)
    return [v1, v2]


x0 = torch.full((2, 2), 1.0, dtype=torch.float32)
want = with_effects(call(x0), x0)[3]
x0 = torch.full((2, 2), 1.0, dtype=torch.float32)
got = with_effects(torch.compile(call, fullgraph=True, dynamic=True)(x0), x0)[3]
torch.testing.assert_close(got, want, rtol=0, atol=0, check_dtype=False)
