"""Spoils the operator of PyTorch that Keras calls for `negative` on that back end."""

import torch

torch.negative = lambda x: 1 - x
