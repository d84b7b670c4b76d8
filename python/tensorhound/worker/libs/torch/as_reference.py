"""PyTorch as a reference for other code. It is imported only when it is asked."""

from typing import Any

from ...ways.references import by_namesake


def by_torch(arguments: Any, name: str) -> Any:
    import torch

    modules = (torch.special, torch.nn.functional, torch.linalg, torch.fft, torch)
    return by_namesake(arguments, name, modules, torch.tensor)
