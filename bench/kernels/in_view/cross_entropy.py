"""Cross entropy over chunks of the vocabulary, with its own backward."""

import torch
from torch import nn
from torch.nn import functional as F


class Model(nn.Module):
    def __init__(self, ignore_index, smoothing):
        super().__init__()
        self.ignore_index, self.smoothing = ignore_index, smoothing

    def forward(self, logits, target):
        return F.cross_entropy(
            logits,
            target,
            ignore_index=self.ignore_index,
            reduction="none",
            label_smoothing=self.smoothing,
        )


def get_inputs():
    return [torch.randn(32, 256), torch.randint(256, (32,))]


def get_init_inputs():
    return [-100, 0.1]


def draw_case(random):
    rows, classes = random.choice([1, 3, 20]), random.choice([1, 2, 63, 64, 65, 200])
    ignore = random.choice([-100, -1, 0])
    target = torch.randint(classes, (rows,)).masked_fill(torch.rand(rows) < 0.3, ignore)
    logits = torch.randn(rows, classes) * random.choice([0.1, 1, 10]) + random.choice([0, 0, 100])
    return [ignore, random.choice([0.0, 0.1, 0.5])], [logits, target]


# The kernel.

CHUNK = 64


class CrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(ctx, logits, target, ignore_index, smoothing):
        kept = target != ignore_index
        label = target.masked_fill(~kept, 0).unsqueeze(1)
        shifted = logits - logits.amax(1, keepdim=True)
        total = logits.new_zeros(logits.shape[0])
        for start in range(0, logits.shape[1], CHUNK):
            total += shifted[:, start : start + CHUNK].exp().sum(1)
        loss = total.log() - (1 - smoothing) * shifted.gather(1, label).squeeze(1)
        if smoothing > 0:
            loss = loss - smoothing * shifted.mean(1)
        ctx.save_for_backward(shifted, total, label, kept)
        ctx.smoothing = smoothing
        return loss.masked_fill(~kept, 0.0)

    @staticmethod
    def backward(ctx, grad):
        shifted, total, label, kept = ctx.saved_tensors
        result = shifted.exp() / total.unsqueeze(1) - ctx.smoothing / shifted.shape[1]
        result.scatter_add_(1, label, result.new_full(label.shape, ctx.smoothing - 1))
        return result * grad.masked_fill(~kept, 0.0).unsqueeze(1), None, None, None


def kernel(logits, target, ignore_index, smoothing):
    assert logits.dtype == torch.float32
    assert target.dtype == torch.int64
    assert logits.dim() == 2
    assert logits.numel() > 0
    assert target.shape == logits.shape[:1]
    assert 0 <= smoothing <= 1
    assert ((target == ignore_index) | ((target >= 0) & (target < logits.shape[1]))).all()
    return CrossEntropy.apply(logits, target, ignore_index, smoothing)


class ModelNew(Model):
    def forward(self, logits, target):
        return kernel(logits, target, self.ignore_index, self.smoothing)
