"""One decoding step over a paged KV cache, with grouped query heads."""

import torch
from torch import nn


class Model(nn.Module):
    def forward(self, q, keys, values, table, lengths):
        group = q.shape[1] // keys.shape[2]
        k = keys[table].flatten(1, 2).repeat_interleave(group, 2)
        v = values[table].flatten(1, 2).repeat_interleave(group, 2)
        scores = torch.einsum("bhd,bthd->bht", q, k) * q.shape[2] ** -0.5
        unused = torch.arange(k.shape[1]) >= lengths[:, None, None]
        return torch.einsum("bht,bthd->bhd", scores.masked_fill(unused, -torch.inf).softmax(2), v)


def get_inputs():
    cache = [torch.randn(12, 8, 2, 16) for _ in range(2)]
    return [
        torch.randn(3, 4, 16),
        *cache,
        torch.randperm(12).view(3, 4),
        torch.randint(1, 33, (3,)),
    ]


def get_init_inputs():
    return []


def draw_case(random):
    batch, heads, group, slots = (random.randint(1, 3) for _ in range(4))
    pages, size, width = random.choice([1, 9]), random.choice([1, 4, 7]), random.choice([1, 8])
    q = torch.randn(batch, heads * group, width) * random.choice([0.1, 1, 60])
    cache = [torch.randn(pages, size, heads, width) for _ in range(2)]
    lengths = torch.randint(1, slots * size + 1, (batch,))
    return [], [q, *cache, torch.randint(pages, (batch, slots)), lengths]


# The kernel.


def kernel(q, keys, values, table, lengths):
    assert q.dtype == keys.dtype == values.dtype == torch.float32
    assert table.dtype == lengths.dtype == torch.int64
    assert q.dim() == 3
    assert keys.dim() == 4
    assert table.dim() == 2
    assert q.numel() > 0
    assert keys.numel() > 0
    assert keys.shape == values.shape
    assert q.shape[2] == keys.shape[3]
    assert q.shape[1] % keys.shape[2] == 0
    assert lengths.shape == table.shape[:1] == q.shape[:1]
    assert ((table >= 0) & (table < keys.shape[0])).all()
    assert ((lengths >= 1) & (lengths <= table.shape[1] * keys.shape[1])).all()
    size, heads, width = keys.shape[1:]
    out = q.new_zeros(q.shape)
    for row, length in enumerate(lengths.tolist()):
        query = q[row].reshape(heads, -1, width) * width**-0.5
        peak = q.new_full((heads, query.shape[1], 1), -torch.inf)
        total = torch.zeros_like(peak)
        mixed = torch.zeros_like(query)
        for slot in range((length + size - 1) // size):
            page = int(table[row, slot])
            used = min(size, length - slot * size)
            scores = query @ keys[page, :used].permute(1, 2, 0)
            new_peak = torch.maximum(peak, scores.amax(2, keepdim=True))
            weights = (scores - new_peak).exp()
            rescale = (peak - new_peak).exp()
            total = total * rescale + weights.sum(2, keepdim=True)
            mixed = mixed * rescale + weights @ values[page, :used].transpose(0, 1)
            peak = new_peak
        out[row] = (mixed / total).reshape(-1, width)
    return out


class ModelNew(Model):
    def forward(self, q, keys, values, table, lengths):
        return kernel(q, keys, values, table, lengths)
