"""A compiled function may shuffle the rows of a tensor with randperm."""

import torch


def shuffle(t):
    return t[torch.randperm(t.size(0))]


t = torch.arange(12.0).view(4, 3)
torch.testing.assert_close(torch.compile(shuffle)(t).sort(0).values, t)
