# Under vmap, rolling a tensor without axes moves elements between the members of the batch.
import torch

x = torch.tensor([1.0, 2.0])
torch.testing.assert_close(torch.vmap(lambda member: member.roll(1))(x), x)
