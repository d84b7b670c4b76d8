import torch

x = torch.tensor([1000.0, 1001.0, 1000.04407]).as_strided((1, 1, 1, 3), (3, 1, 3, 1))
norm = torch.nn.GroupNorm(1, 1)
torch.testing.assert_close(norm(x), norm(x.flatten().view(1, 1, 1, 3)), rtol=0.01, atol=0)
