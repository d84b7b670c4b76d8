"""A softmax over scores plus a mask that was written by index compiles."""

import torch


def attend(scores):
    mask = torch.full((8, 8), -1e4)
    steps = torch.arange(8)
    mask[steps[None, :], steps[:, None]] = 0
    return (scores + mask).softmax(-1)


torch.manual_seed(0)
scores = torch.randn(8, 8)
torch.testing.assert_close(torch.compile(attend)(scores), attend(scores))
