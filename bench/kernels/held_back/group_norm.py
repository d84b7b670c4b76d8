"""Group norm with a weight and a bias, and its own backward."""

import torch
from torch import nn


class Model(nn.Module):
    def __init__(self, groups, channels, eps):
        super().__init__()
        self.groups, self.eps = groups, eps
        self.weight, self.bias = (
            nn.Parameter(torch.ones(channels)),
            nn.Parameter(torch.zeros(channels)),
        )

    def forward(self, x):
        rows = x.reshape(x.shape[0], self.groups, -1)
        rows = (rows - rows.mean(2, keepdim=True)) / (
            rows.var(2, correction=0, keepdim=True) + self.eps
        ).sqrt()
        return rows.reshape(x.shape) * self.weight[:, None] + self.bias[:, None]


def get_inputs():
    return [torch.randn(4, 8, 64)]


def get_init_inputs():
    return [4, 8, 1e-5]


def draw_case(random):
    groups = random.randint(1, 3)
    channels = groups * random.choice([1, 3, 4])
    x = torch.randn(random.randint(1, 3), channels, random.choice([1, 5, 32, 70]))
    return [groups, channels, random.choice([1e-5, 1e-2])], [x * random.choice([0.01, 1, 30])]


# The kernel.


class GroupNorm(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, weight, bias, groups, eps):
        rows = x.contiguous().view(x.shape[0], groups, -1)
        centred = rows - rows.mean(2, keepdim=True)
        inverse = torch.rsqrt((centred * centred).sum(2, keepdim=True) / rows.shape[2] + eps)
        unit = centred * inverse
        ctx.save_for_backward(unit, inverse, weight)
        return unit.view(x.shape) * weight.unsqueeze(1) + bias.unsqueeze(1)

    @staticmethod
    def backward(ctx, grad):
        unit, inverse, weight = ctx.saved_tensors
        scaled = (grad * weight.unsqueeze(1)).contiguous().view(unit.shape)
        along = (scaled * unit).mean(2, keepdim=True)
        result = (scaled - scaled.mean(2, keepdim=True) - unit * along) * inverse
        weight_grad = (grad * unit.view(grad.shape)).sum((0, 2))
        return result.view(grad.shape), weight_grad, grad.sum((0, 2)), None, None


def kernel(x, weight, bias, groups, eps):
    assert x.dtype == weight.dtype == bias.dtype == torch.float32
    assert x.dim() == 3
    assert x.numel() > 0
    assert weight.shape == bias.shape == x.shape[1:2]
    assert groups >= 1
    assert x.shape[1] % groups == 0
    assert eps > 0
    return GroupNorm.apply(x, weight, bias, groups, eps)


class ModelNew(Model):
    def forward(self, x):
        return kernel(x, self.weight, self.bias, self.groups, self.eps)
