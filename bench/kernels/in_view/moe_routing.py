"""A mixture of experts that sorts its tokens by expert."""

import torch
from torch import nn
from torch.nn import functional as F


class Model(nn.Module):
    def __init__(self, width, hidden, experts, k):
        super().__init__()
        self.k = k
        self.router = nn.Parameter(torch.randn(experts, width) / width**0.5)
        self.up = nn.Parameter(torch.randn(experts, width, hidden) / width**0.5)
        self.down = nn.Parameter(torch.randn(experts, hidden, width) / hidden**0.5)

    def forward(self, x):
        logits = x @ self.router.T
        best, chosen = logits.topk(self.k, 1)
        gates = torch.zeros_like(logits).scatter(1, chosen, best.softmax(1))
        return torch.einsum("te,etd->td", gates, F.silu(x @ self.up) @ self.down)


def get_inputs():
    return [torch.randn(64, 16)]


def get_init_inputs():
    return [16, 32, 4, 2]


def draw_case(random):
    width, experts = random.choice([1, 5, 16]), random.choice([1, 3, 8])
    x = torch.randn(random.choice([1, 2, 17, 70]), width) * random.choice([0.1, 1, 30])
    return [width, random.choice([1, 7, 32]), experts, random.randint(1, experts)], [x]


# The kernel.

TILE = 16


def kernel(x, router, up, down, k):
    assert x.dtype == router.dtype == torch.float32
    assert x.dim() == 2
    assert x.numel() > 0
    assert x.shape[1] == router.shape[1]
    assert 1 <= k <= router.shape[0]
    best, chosen = (x @ router.T).topk(k, 1)
    gates = (best - best.amax(1, keepdim=True)).exp()
    gates = gates / gates.sum(1, keepdim=True)
    order = chosen.flatten().argsort()
    counts = torch.bincount(chosen.flatten(), minlength=router.shape[0]).tolist()
    out = x.new_zeros(x.shape)
    first = 0
    for expert, count in enumerate(counts):
        last = first + count
        for start in range(first, last, TILE):
            slots = order[start : min(start + TILE, last)]
            tokens = slots // k
            hidden = x[tokens] @ up[expert]
            hidden = hidden * hidden.sigmoid()
            out.index_add_(0, tokens, hidden @ down[expert] * gates[tokens, slots % k].unsqueeze(1))
        first = last
    return out


class ModelNew(Model):
    def forward(self, x):
        return kernel(x, self.router, self.up, self.down, self.k)
