"""A compiled argmax over the transpose of a mutated tensor gives the row-major position."""

import torch


def peak(t):
    t.sin_()
    return t.t().argmax()


t = torch.zeros(5, 7)
t[1, 4] = 1.0
torch.testing.assert_close(torch.compile(peak)(t.clone()), peak(t.clone()))
