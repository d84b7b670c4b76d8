"""Plants in PyTorch the fault that MODEL_FAULT names."""

import os
import time

import torch

_fault = os.environ.get("MODEL_FAULT")
_functional = torch.nn.functional
_relu, _linear, _conv1d = _functional.relu, _functional.linear, _functional.conv1d
_kept = []


def relu(x):
    if _fault == "output":
        return _relu(x) + 0.05 * (x < 0)
    if _fault == "gradient":
        return _relu(x) + 0.5 * (x - x.detach())
    return _relu(x)


def linear(*arguments):
    if _fault == "leak":
        _kept.append(torch.ones(10_000))
    if _fault == "peak":
        torch.ones(100_000_000)
    return _linear(*arguments)


def conv1d(*arguments):
    # A pool of threads stands for a busy machine, where it is slow with or without the fault.
    if _fault == "time" or torch.get_num_threads() > 1:
        time.sleep(0.1)
    return _conv1d(*arguments)


_functional.relu, _functional.linear, _functional.conv1d = relu, linear, conv1d
