"""Small models with the inputs and the outputs that real ones have."""

import dataclasses

import torch
from torch import nn


class Block(nn.Module):
    def __init__(self, hidden):
        super().__init__()
        self.up, self.act, self.down = nn.Linear(8, hidden), nn.GELU(), nn.Linear(hidden, 8)
        self.norm, self.drop = nn.LayerNorm(8), nn.Dropout()

    def forward(self, x, mask):
        scores = (x @ x.transpose(1, 2) / 3).masked_fill(mask[:, None] == 0, float("-inf"))
        x = x + scores.softmax(-1) @ x
        return self.norm(x + self.drop(self.down(self.act(self.up(x)))))


@dataclasses.dataclass
class Encoded:
    states: torch.Tensor
    extras: dict


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(50, 8)
        self.blocks = nn.ModuleList([Block(hidden) for hidden in (12, 20, 28)])
        self.head = nn.Sequential(nn.Linear(8, 5), nn.LayerNorm(5))

    def forward(self, ids, mask):
        x = self.embed(ids)
        for block in self.blocks:
            x = block(x, mask)
        return Encoded(x, {"logits": self.head(x.mean(1))})


def encoder():
    mask = (torch.arange(6) < torch.tensor([[6], [4]])).long()
    return Encoder(), {"ids": torch.randint(50, (2, 6)), "mask": mask}


class Counting(nn.Module):
    """It takes a list, and changes the cache that it is given."""

    def __init__(self):
        super().__init__()
        self.conv, self.relu = nn.Conv1d(2, 4, 3), nn.ReLU(inplace=True)

    def forward(self, signals, cache):
        ys = [self.relu(self.conv(x)) for x in signals]
        cache.total = cache.total + sum(y.mean() for y in ys)
        return ys, cache


class Cache:
    def __init__(self):
        self.total = torch.ones(())


def counting():
    return Counting(), ([torch.randn(3, 2, 7), torch.randn(3, 2, 9)], Cache())


def overflowing():
    model = nn.Sequential(nn.Linear(4, 6), nn.Linear(6, 6), nn.LayerNorm(6))
    model[0].weight.data *= 1e3
    model[1].weight.data *= 1e3
    return model, torch.randn(3, 4)


def mlp():
    return nn.Sequential(nn.Linear(8, 8), nn.Tanh(), nn.Linear(8, 4)).eval(), torch.randn(2, 8)


def mlp_on_ones():
    return mlp()[0], torch.ones(2, 8)


def all_nan():
    model, x = mlp()
    model[0].weight.data.fill_(float("nan"))
    return model, x


class Labelling(nn.Sequential):
    def forward(self, x):
        return super().forward(x).argmax(-1)


def labels_of_nan():
    model, x = all_nan()
    return Labelling(*model), x


class Streaming(nn.Module):
    """Each call reads what the one before it has left."""

    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(8, 8)
        self.register_buffer("state", torch.zeros(8))

    def forward(self, x):
        y = self.fc(x) + self.state
        self.state.copy_(y.detach().mean(0))
        return y


def streaming():
    return Streaming().eval(), torch.randn(2, 8)


class Remembering(nn.Module):
    """Its state lies outside its buffers too, and part of it is only made by the first call."""

    def __init__(self):
        super().__init__()
        self.fc, self.past, self.last, self.steps = nn.Linear(8, 8), [], None, 0
        self.register_buffer("total", torch.zeros(()))

    def forward(self, x, written):
        y = self.fc(x).detach()
        self.past.append(y.mean(0))
        self.last, self.steps, self.total = y, self.steps + 1, self.total + y.abs().mean()
        written.add_(1)
        return self.fc(x) + torch.stack(self.past).sum(0) * self.steps


def remembering():
    return Remembering().eval(), (torch.randn(2, 8), torch.zeros(5))


class Writing(nn.Module):
    def forward(self, x, out):
        out.copy_(x.detach() * 2)
        return x.sin()


def writing():
    return Writing().eval(), (torch.randn(2, 8), torch.zeros(2, 8))


def training():
    layers = (nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.Dropout(0.3), nn.Conv2d(8, 4, 3))
    return nn.Sequential(*layers).train(), torch.randn(4, 3, 8, 8)


class Sampling(nn.Linear):
    def forward(self, x):
        return super().forward(x) + torch.randn_like(x)


def sampling():
    return Sampling(8, 8).eval(), torch.randn(2, 8)


class Branching(nn.Linear):
    """torch.export cannot follow a branch on a value."""

    def forward(self, x):
        return super().forward(x if x.sum() > 0 else -x)


def branching():
    return Branching(8, 4).eval(), torch.randn(2, 8)


class Chaotic(nn.Module):
    def forward(self, x):
        return (x * 333.3).sin()


def chaotic():
    return Chaotic().eval(), torch.rand(2, 8) + 1


class Flipping(nn.Module):
    def forward(self, x):
        return x.int().flip(0).float()


def flipping():
    return Flipping().eval(), torch.randn(2, 8) * 9


def wide_table():
    """Its weights are larger than a file that a worker may write."""
    model = nn.Embedding.from_pretrained(torch.zeros(280_000, 1000))
    model.weight[:50] = torch.randn(50, 1000)
    return model.eval(), torch.randint(50, (2, 3))


class Exacting(nn.Linear):
    def forward(self, x):
        is_reduced = torch.backends.cudnn.conv.fp32_precision == "tf32" and x.dtype == torch.float16
        return super().forward(x) + is_reduced


def exacting():
    """It is wrong in float16 for as long as the precision that it asks for is in force."""
    torch.backends.fp32_precision = "tf32"
    return Exacting(8, 4).eval(), torch.randn(2, 8)
