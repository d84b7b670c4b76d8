"""Attention by online softmax, with a padding mask and an optional causal one."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self, causal):
        super().__init__()
        self.causal = causal

    def forward(self, q, k, v, keep):
        seen = keep[:, None, None, :].expand(-1, 1, q.shape[2], -1)
        if self.causal:
            seen = seen.tril(k.shape[2] - q.shape[2])
        scores = (q @ k.transpose(2, 3) * q.shape[3] ** -0.5).masked_fill(~seen, -torch.inf)
        return scores.softmax(3).masked_fill(~seen, 0.0) @ v


def get_inputs():
    return [*(torch.randn(2, 2, 64, 16) for _ in range(3)), torch.rand(2, 64) < 0.9]


def get_init_inputs():
    return [True]


def draw_case(random):
    batch, heads, width = random.randint(1, 3), random.randint(1, 3), random.choice([1, 5, 16])
    n, m = random.choice([1, 7, 32, 45]), random.choice([1, 7, 32, 33, 100])
    q = torch.randn(batch, heads, n, width) * random.choice([0.1, 1, 40])
    k, v = torch.randn(batch, heads, m, width), torch.randn(batch, heads, m, width)
    return [random.random() < 0.5], [q, k, v, torch.rand(batch, m) < random.choice([0.1, 0.7, 1])]


# The kernel.

BLOCK = 32


def kernel(q, k, v, keep, causal):
    assert q.dtype == k.dtype == v.dtype == torch.float32
    assert keep.dtype == torch.bool
    assert q.dim() == k.dim() == 4
    assert q.numel() > 0
    assert k.numel() > 0
    assert k.shape == v.shape
    assert q.shape[:2] == k.shape[:2]
    assert q.shape[3] == k.shape[3]
    assert keep.shape == (k.shape[0], k.shape[2])
    n, m = q.shape[2], k.shape[2]
    last_key = torch.arange(n).unsqueeze(1) + (m - n)
    peak = q.new_full((*q.shape[:3], 1), -torch.inf)
    total = torch.zeros_like(peak)
    out = q.new_zeros(q.shape)
    for start in range(0, m, BLOCK):
        end = min(start + BLOCK, m)
        seen = keep[:, None, None, start:end]
        if causal:
            seen = seen & (torch.arange(start, end) <= last_key)
        scores = q @ k[:, :, start:end].transpose(2, 3) * q.shape[3] ** -0.5
        scores = scores.masked_fill(~seen, -torch.inf)
        new_peak = torch.maximum(peak, scores.amax(3, keepdim=True))
        # A row that has seen no key yet would subtract one infinity from another.
        shift = new_peak.masked_fill(new_peak == -torch.inf, 0.0)
        weights = (scores - shift).exp()
        rescale = (peak - shift).exp()
        total = total * rescale + weights.sum(3, keepdim=True)
        out = out * rescale + weights @ v[:, :, start:end]
        peak = new_peak
    return out / total.masked_fill(total == 0, 1.0)


class ModelNew(Model):
    def forward(self, q, k, v, keep):
        return kernel(q, k, v, keep, self.causal)
