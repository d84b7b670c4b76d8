"""Adding a zero-dimensional complex tensor to a complex vector compiles."""

import torch


def shift(t, offset):
    return t + offset


t, offset = torch.tensor([1 + 2j]), torch.tensor(3 - 1j)
torch.testing.assert_close(torch.compile(shift)(t, offset), shift(t, offset))
