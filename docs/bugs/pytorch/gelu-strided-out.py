import torch


def call(input, **options):
    return torch.nn.functional.gelu(input, **options)


input = torch.full((2,), 1.0, dtype=torch.float32)
want = call(input)
got = call(input, out=want.new_full((*want.shape, 2), 7)[..., 0])
torch.testing.assert_close(got, want, rtol=0, atol=6.67e-05, check_dtype=False)
