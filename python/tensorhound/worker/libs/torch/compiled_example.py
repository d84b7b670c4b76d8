"""Ordinary compiles that pass. `localize` runs this as a script, to clear what all of them run."""

from typing import Any

import torch


def ordinary(x: Any, w: Any) -> Any:
    return (torch.relu(x @ w) * 2 + x).view(-1, 2).sum(1)


if __name__ == "__main__":
    x, w = torch.ones(4, 8), torch.ones(8, 8, requires_grad=True)
    with torch.no_grad():
        torch.testing.assert_close(torch.compile(ordinary)(x, w), ordinary(x, w))
    torch.compile(ordinary, dynamic=True)(x, w).sum().backward()
