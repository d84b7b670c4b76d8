"""Models as users write them."""

import torch
from torch import nn


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv2d(3, 8, 3, padding=1, bias=False),
            nn.BatchNorm2d(8),
            nn.ReLU(inplace=True),
            nn.MaxPool2d(2),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Dropout(),
            nn.Linear(8, 8),
        )

    def forward(self, x):
        y = self.body(x)
        return torch.softmax(y * 2 + y.tanh(), -1)


def plain():
    return Block()


def recurrent():
    return nn.GRU(4, 4), torch.randn(3, 2, 4)


def branching():
    class Branching(nn.Linear):
        def forward(self, x):
            return x if x.sum() > 0 else -x

    return Branching(2, 2)
