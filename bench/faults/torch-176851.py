"""A compiled function sees a class attribute that changed since its last call."""

import torch


class Settings:
    gain = 2


def amplify(t):
    return t * Settings.gain


compiled = torch.compile(amplify)
t = torch.ones(3)
compiled(t)
Settings.gain = 5
torch.testing.assert_close(compiled(t), amplify(t))
