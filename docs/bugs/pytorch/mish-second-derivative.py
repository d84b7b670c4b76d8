import torch


def call(input):
    return torch.nn.Mish()(input)


input = torch.tensor(100.0, dtype=torch.float32)
want = torch.autograd.functional.hessian(call, input.double())
got = torch.autograd.functional.hessian(call, input)
torch.testing.assert_close(got, want, rtol=0, atol=3.01e-36, check_dtype=False)
