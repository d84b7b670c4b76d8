"""Sliding-window attention with capped scores and a slope for each head."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self, window, cap):
        super().__init__()
        self.window, self.cap = window, cap

    def forward(self, q, k, v, slopes):
        back = torch.arange(q.shape[1])[:, None] - torch.arange(q.shape[1])
        scores = self.cap * (q @ k.transpose(1, 2) * q.shape[2] ** -0.5 / self.cap).tanh()
        scores = scores - slopes[:, None, None] * back
        return scores.masked_fill((back < 0) | (back >= self.window), -torch.inf).softmax(2) @ v


def get_inputs():
    return [*(torch.randn(4, 64, 16) for _ in range(3)), torch.rand(4)]


def get_init_inputs():
    return [16, 30.0]


def draw_case(random):
    shape = (random.randint(1, 3), random.choice([1, 7, 16, 17, 55]), random.choice([1, 5, 16]))
    q = torch.randn(shape) * random.choice([0.1, 1, 50])
    inputs = [
        q,
        torch.randn(shape),
        torch.randn(shape),
        torch.rand(shape[0]) * random.choice([0.05, 1]),
    ]
    return [random.choice([1, 3, 16, 21, 100]), random.choice([2.0, 30.0, 200.0])], inputs


# The kernel.

TILE = 16


def kernel(q, k, v, slopes, window, cap):
    assert q.dtype == k.dtype == v.dtype == slopes.dtype == torch.float32
    assert q.dim() == 3
    assert q.numel() > 0
    assert q.shape == k.shape == v.shape
    assert slopes.shape == q.shape[:1]
    assert window >= 1
    assert cap > 0
    length, width = q.shape[1:]
    out = q.new_zeros(q.shape)
    for start in range(0, length, TILE):
        end = min(start + TILE, length)
        first = max(start - window + 1, 0)
        scores = q[:, start:end] @ k[:, first:end].transpose(1, 2) * width**-0.5
        scores = cap * torch.tanh(scores / cap)
        back = torch.arange(start, end).unsqueeze(1) - torch.arange(first, end)
        scores -= slopes.view(-1, 1, 1) * back
        scores = scores.masked_fill((back < 0) | (back >= window), -torch.inf)
        weights = (scores - scores.amax(2, keepdim=True)).exp()
        out[:, start:end] = weights @ v[:, first:end] / weights.sum(2, keepdim=True)
    return out


class ModelNew(Model):
    def forward(self, q, k, v, slopes):
        return kernel(q, k, v, slopes, self.window, self.cap)
