"""A gated linear recurrence, scanned by doubling within chunks."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, x, gate, state):
        states = []
        for step in range(x.shape[1]):
            decay = gate[:, step].sigmoid()
            state = decay * state + (1 - decay) * x[:, step]
            states.append(state)
        return torch.stack(states, 1)


def get_inputs():
    return [torch.randn(2, 64, 16), torch.randn(2, 64, 16), torch.zeros(2, 16)]


def get_init_inputs():
    return []


def draw_case(random):
    shape = (random.randint(1, 3), random.choice([1, 2, 9, 16, 17, 50]), random.choice([1, 6]))
    gate = torch.randn(shape) * random.choice([0.1, 1, 10]) + random.choice([0, 3])
    x = torch.randn(shape) * random.choice([0.1, 1, 100])
    return [], [x, gate, torch.randn(shape[0], shape[2])]


# The kernel.

CHUNK = 16


def kernel(x, gate, state):
    assert x.dtype == gate.dtype == state.dtype == torch.float32
    assert x.dim() == 3
    assert x.numel() > 0
    assert x.shape == gate.shape
    assert state.shape == (x.shape[0], x.shape[2])
    out = x.new_zeros(x.shape)
    carry = state.unsqueeze(1)
    for start in range(0, x.shape[1], CHUNK):
        end = min(start + CHUNK, x.shape[1])
        decay = gate[:, start:end].sigmoid()
        value = (1 - decay) * x[:, start:end]
        reach = 1
        while reach < end - start:
            value[:, reach:] = value[:, reach:] + decay[:, reach:] * value[:, :-reach]
            decay[:, reach:] = decay[:, reach:] * decay[:, :-reach]
            reach *= 2
        out[:, start:end] = value + decay * carry
        carry = out[:, end - 1 : end]
    return out


class ModelNew(Model):
    def forward(self, x, gate, state):
        return kernel(x, gate, state)
