import torch


def call(input):
    return torch.nn.functional.interpolate(input, scale_factor=(1.0, 1.0, 2.1))


input = torch.tensor([1.0, 0.0, -1.0, 0.0, 0.0, -1.0, 0.0, 1.0], dtype=torch.float32).as_strided(
    (1, 4, 1, 1, 2), (8, 1, 8, 8, 4), 0
)
want = call(input.clone(memory_format=torch.contiguous_format))
got = call(input)
torch.testing.assert_close(got, want, rtol=0, atol=7.49e-05, check_dtype=False)
