"""Causal attention within sequences that are packed end to end."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, q, k, v, offsets):
        sequence = (torch.arange(q.shape[0])[:, None] >= offsets).sum(1)
        seen = (sequence[:, None] == sequence).tril()
        scores = torch.einsum("ihd,jhd->hij", q, k) / q.shape[2] ** 0.5
        return torch.einsum("hij,jhd->ihd", scores.masked_fill(~seen, -torch.inf).softmax(2), v)


def get_inputs():
    return [*(torch.randn(96, 2, 16) for _ in range(3)), torch.tensor([0, 16, 64, 96])]


def get_init_inputs():
    return []


def draw_case(random):
    lengths = [random.choice([0, 1, 5, 16, 17, 40]) for _ in range(random.randint(0, 3))]
    offsets = torch.tensor([0, *lengths, random.choice([1, 9, 33])]).cumsum(0)
    shape = (int(offsets[-1]), random.randint(1, 3), random.choice([1, 6, 16]))
    q = torch.randn(shape) * random.choice([0.1, 1, 40])
    return [], [q, torch.randn(shape), torch.randn(shape), offsets]


# The kernel.

TILE = 16


def kernel(q, k, v, offsets):
    assert q.dtype == k.dtype == v.dtype == torch.float32
    assert offsets.dtype == torch.int64
    assert q.dim() == 3
    assert q.numel() > 0
    assert q.shape == k.shape == v.shape
    assert offsets.dim() == 1
    assert len(offsets) >= 2
    assert offsets[0] == 0
    assert offsets[-1] == q.shape[0]
    assert (offsets.diff() >= 0).all()
    scale = 1 / q.shape[2] ** 0.5
    out = q.new_zeros(q.shape)
    bounds = offsets.tolist()
    for sequence in range(len(bounds) - 1):
        first, last = bounds[sequence], bounds[sequence + 1]
        for start in range(first, last, TILE):
            end = min(start + TILE, last)
            scores = q[start:end].transpose(0, 1) @ k[first:end].permute(1, 2, 0) * scale
            future = torch.arange(first, end) > torch.arange(start, end).unsqueeze(1)
            scores = scores.masked_fill(future, -torch.inf)
            scores = scores - scores.amax(2, keepdim=True)
            weights = scores.exp()
            mixed = weights @ v[first:end].transpose(0, 1) / weights.sum(2, keepdim=True)
            out[start:end] = mixed.transpose(0, 1)
    return out


class ModelNew(Model):
    def forward(self, q, k, v, offsets):
        return kernel(q, k, v, offsets)
