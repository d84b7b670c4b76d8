"""A compiled split along an empty dimension returns one empty piece, as eager does."""

import torch


def pieces(t):
    return torch.split(t + 1, 2)


t = torch.zeros(0, 3)
torch.testing.assert_close(torch.compile(pieces)(t), pieces(t))
