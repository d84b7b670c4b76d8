"""Linear attention with decay, in chunks that pass on a state."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self, decay):
        super().__init__()
        self.decay = decay

    def forward(self, q, k, v):
        back = torch.arange(q.shape[1])[:, None] - torch.arange(q.shape[1])
        fading = (self.decay ** back.clamp(min=0).to(q.dtype)).tril()
        return (q @ k.transpose(1, 2) * q.shape[2] ** -0.5 * fading) @ v


def get_inputs():
    return [torch.randn(2, 64, 16) for _ in range(3)]


def get_init_inputs():
    return [0.9]


def draw_case(random):
    shape = (random.randint(1, 3), random.choice([1, 7, 16, 17, 55]), random.choice([1, 5, 16]))
    v = torch.randn(*shape[:2], random.choice([1, 6, 16])) * random.choice([0.1, 1, 50])
    return [random.choice([0.001, 0.5, 0.97, 1.0])], [torch.randn(shape), torch.randn(shape), v]


# The kernel.

CHUNK = 16


def kernel(q, k, v, decay):
    assert q.dtype == k.dtype == v.dtype == torch.float32
    assert q.dim() == v.dim() == 3
    assert q.numel() > 0
    assert q.shape == k.shape
    assert v.shape[:2] == q.shape[:2]
    assert 0 < decay <= 1
    batch, length, width = q.shape
    q = q * width**-0.5
    state = q.new_zeros(batch, width, v.shape[2])
    out = v.new_zeros(v.shape)
    for start in range(0, length, CHUNK):
        end = min(start + CHUNK, length)
        size = end - start
        steps = torch.arange(size).to(q.dtype).unsqueeze(1)
        fading = (decay ** (steps - steps.T).clamp(min=0)).tril()
        keys, values = k[:, start:end], v[:, start:end]
        inside = (q[:, start:end] @ keys.transpose(1, 2) * fading) @ values
        out[:, start:end] = inside + q[:, start:end] @ state * decay ** (steps + 1)
        state *= decay**size
        state += (keys * decay ** (size - 1 - steps)).transpose(1, 2) @ values
    return out


class ModelNew(Model):
    def forward(self, q, k, v):
        return kernel(q, k, v, self.decay)
