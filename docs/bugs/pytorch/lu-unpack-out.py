import torch

for _ in range(100):
    torch.tril(
        torch.full((2, 2, 1, 2, 2), 1.0, dtype=torch.float32),
        out=torch.full((16,), 1.0, dtype=torch.float32).as_strided(
            (2, 2, 1, 2, 2), (8, 1, 8, 4, 2), 0
        ),
    )
