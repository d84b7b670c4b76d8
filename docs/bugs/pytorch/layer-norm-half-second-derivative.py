import torch


def call(input):
    return torch.nn.LayerNorm((1,)).to(input.dtype)(input)


input = torch.tensor([0.0], dtype=torch.float16)
want = torch.autograd.functional.hessian(call, input.double())
got = torch.autograd.functional.hessian(call, input)
torch.testing.assert_close(got, want, rtol=0, atol=9.54e-07, check_dtype=False)
