"""The top k logits of each row, merged chunk by chunk and turned into probabilities."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self, k, temperature):
        super().__init__()
        self.k, self.temperature = k, temperature

    def forward(self, logits):
        values, indices = logits.sort(dim=-1, descending=True, stable=True)
        values, indices = values[..., : self.k], indices[..., : self.k]
        return ((values - values[..., :1]) / self.temperature).softmax(-1), indices


def get_inputs():
    return [torch.randn(16, 256)]


def get_init_inputs():
    return [8, 1.0]


def draw_case(random):
    n = random.choice([1, 5, 64, 65, 200])
    logits = torch.randn(*random.choice([(1,), (7,), (2, 3)]), n) * random.choice([0.1, 2, 100])
    logits = logits.round() if random.random() < 0.3 else logits
    return [min(n, random.choice([1, 3, 8, 70])), random.choice([0.5, 1.0, 2.0])], [logits]


# The kernel.

CHUNK = 64


def kernel(logits, k, temperature):
    assert logits.dtype == torch.float32
    assert logits.dim() >= 1
    assert logits.numel() > 0
    assert 1 <= k <= logits.shape[-1]
    assert temperature > 0
    n = logits.shape[-1]
    rows = logits.contiguous().view(-1, n)
    best = rows[:, :0]
    places = torch.zeros(best.shape, dtype=torch.int64)
    for start in range(0, n, CHUNK):
        end = min(start + CHUNK, n)
        # Earlier columns come first, so that they win a tie.
        pool = torch.cat([best, rows[:, start:end]], 1)
        columns = torch.cat([places, torch.arange(start, end).expand(rows.shape[0], -1)], 1)
        order = pool.argsort(dim=1, descending=True, stable=True)[:, : min(k, end)]
        best = pool.gather(1, order)
        places = columns.gather(1, order)
    weights = ((best - best[:, :1]) / temperature).exp()
    weights = weights / weights.sum(1, keepdim=True)
    return weights.view(*logits.shape[:-1], k), places.view(*logits.shape[:-1], k)


class ModelNew(Model):
    def forward(self, logits):
        return kernel(logits, self.k, self.temperature)
