"""A torch.library operator, and one in C++ where CUSTOM_OPS_LIBRARY names its build."""

import os

import torch

if "CUSTOM_OPS_LIBRARY" in os.environ:
    torch.ops.load_library(os.environ["CUSTOM_OPS_LIBRARY"])


@torch.library.custom_op("custom::blend", mutates_args=())
def blend(a: torch.Tensor, b: torch.Tensor, weight: float) -> torch.Tensor:
    if a.shape != b.shape:
        raise ValueError("the shapes differ")
    return a * weight + b
