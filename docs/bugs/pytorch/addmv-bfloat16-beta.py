import torch


def call(input, mat, vec):
    return torch.addmv(input, mat, vec, beta=-1.0, alpha=0)


input = torch.tensor(1.0, dtype=torch.bfloat16)
mat = torch.full((3, 2047), 1.0, dtype=torch.bfloat16)
vec = torch.full((2047,), 1.0, dtype=torch.bfloat16)
want = call(input.double(), mat.double(), vec.double())
got = call(input, mat, vec)
torch.testing.assert_close(got.flatten()[0], want.flatten()[0], rtol=0, atol=0, check_dtype=False)
