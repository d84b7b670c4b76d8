import torch
from torch._decomp import decomposition_table
from torch.fx.experimental.proxy_tensor import make_fx


def call(input):
    return torch.logit(input, eps=1e-05)


input = torch.tensor(1000.0, dtype=torch.bfloat16)
want = make_fx(lambda *xs: call(*xs), decomposition_table)(input)(input)
got = call(input)
torch.testing.assert_close(got, want, rtol=0, atol=1.77, check_dtype=False)
