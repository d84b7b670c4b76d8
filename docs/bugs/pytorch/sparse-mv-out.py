import torch

input = torch.tensor(
    [
        [complex(0.09089254, 0.06626567)],
        [complex(1.0, 0.40004554)],
        [complex(0.45831564, 1.0)],
        [complex(0.26625922, 0.0)],
        [complex(0.6004807, 0.26340201)],
        [complex(0.0, 0.0)],
    ],
    dtype=torch.complex64,
).to_sparse_csr()
vec = torch.full((2,), complex(0.0, 0.0), dtype=torch.complex64).as_strided((1,), (1,), 1)
out = torch.tensor(complex(2.0, 0.0), dtype=torch.complex64)
torch.mv(input, vec, out=out)
