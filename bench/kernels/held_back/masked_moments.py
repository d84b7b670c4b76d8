"""The mean and deviation of padded sequences, merged chunk by chunk."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self, eps):
        super().__init__()
        self.eps = eps

    def forward(self, x, lengths):
        padding = (torch.arange(x.shape[1]) >= lengths[:, None])[:, :, None]
        mean = x.masked_fill(padding, 0.0).sum(1) / lengths[:, None]
        squares = (x - mean[:, None]).masked_fill(padding, 0.0).square().sum(1)
        return torch.cat([mean, (squares / lengths[:, None] + self.eps).sqrt()], 1)


def get_inputs():
    return [torch.randn(4, 64, 16), torch.randint(1, 65, (4,))]


def get_init_inputs():
    return [1e-5]


def draw_case(random):
    batch, length = random.choice([1, 2, 5]), random.choice([1, 7, 16, 17, 55])
    x = torch.randn(batch, length, random.choice([1, 6])) + random.choice([0, 5])
    lengths = torch.randint(1, length + 1, (batch,))
    return [random.choice([1e-5, 1e-2])], [x * random.choice([0.01, 1, 50]), lengths]


# The kernel.

CHUNK = 16


def kernel(x, lengths, eps):
    assert x.dtype == torch.float32
    assert lengths.dtype == torch.int64
    assert x.dim() == 3
    assert x.numel() > 0
    assert lengths.shape == x.shape[:1]
    assert ((lengths >= 1) & (lengths <= x.shape[1])).all()
    assert eps > 0
    count = x.new_zeros(x.shape[0], 1)
    mean = x.new_zeros(x.shape[0], x.shape[2])
    squares = torch.zeros_like(mean)
    longest = int(lengths.max())
    for start in range(0, longest, CHUNK):
        end = min(start + CHUNK, longest)
        padding = (torch.arange(start, end) >= lengths.unsqueeze(1)).unsqueeze(2)
        added = (~padding).sum(1).to(x.dtype)
        block = x[:, start:end].masked_fill(padding, 0.0)
        centre = block.sum(1) / added.clamp(min=1)
        gap = centre - mean
        share = added / (count + added)
        squares += (block - centre.unsqueeze(1)).masked_fill(padding, 0.0).square().sum(1)
        squares += gap * count * share * gap
        mean += gap * share
        count += added
    return torch.cat([mean, (squares / count + eps).sqrt()], 1)


class ModelNew(Model):
    def forward(self, x, lengths):
        return kernel(x, lengths, self.eps)
