import torch


def call(input, running_mean, running_var):
    return torch.nn.functional.instance_norm(
        input, running_mean=running_mean, running_var=running_var
    )


input = torch.tensor([[[1001.0, 1000.0]]], dtype=torch.float32)
running_mean = torch.tensor([1.0], dtype=torch.float32)
running_var = torch.tensor([1.0], dtype=torch.float32)
want = call(input.double(), running_mean.double(), running_var.double())
got = call(input, running_mean, running_var)
torch.testing.assert_close(got, want, rtol=0, atol=3.26e-05, check_dtype=False)
