"""Describes a tensor completely, so that two ways of building it can be compared."""

import hashlib

import torch


def digest(x):
    if x.layout != torch.strided:
        return f"{x.layout} {digest(x.to_dense())}"
    values = [] if x.numel() == 0 else (x.int_repr() if x.is_quantized else x).tolist()
    elements = hashlib.sha256(repr(values).encode()).hexdigest()
    return f"{x.dtype} {x.shape} {x.stride()} {x.storage_offset()} {elements}"


def raise_digest(x: torch.Tensor):
    raise LookupError(digest(x))
