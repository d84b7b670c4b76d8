"""Plants a fault in PyTorch: in float32, a write through a view goes to a copy."""

import os

import torch

_add = torch.Tensor.add_


def add_(self, other):
    is_lost = self.dtype == torch.float32 and self._is_view() and "PLANTED_FIXED" not in os.environ
    return _add(self.clone() if is_lost else self, other)


torch.Tensor.add_ = add_
