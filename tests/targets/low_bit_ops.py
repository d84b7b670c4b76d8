"""Kernels that round to a narrow format, right and wrong."""

import torch


def check_matrices(x, weight):
    assert x.dim() == weight.dim() == 2
    assert x.dtype == weight.dtype == torch.float32
    assert x.shape[1] == weight.shape[1] > 0


def product(x, weight):
    check_matrices(x, weight)
    return x @ weight.T


def quantised(x, levels):
    scale = (x.abs().amax(1, keepdim=True) / levels).clamp_min(torch.finfo(x.dtype).tiny)
    return (x / scale).round().long(), scale.double()


def int8_product(x, weight):
    check_matrices(x, weight)
    (left, row_scales), (right, column_scales) = quantised(x, 127), quantised(weight, 127)
    return (left @ right.T * row_scales * column_scales.T).float()


def int8_product_by_first_scale(x, weight):
    check_matrices(x, weight)
    (left, row_scales), (right, column_scales) = quantised(x, 127), quantised(weight, 127)
    return (left @ right.T * row_scales * column_scales[:1]).float()


def int4_product(x, weight):
    check_matrices(x, weight)
    right, scales = quantised(weight, 7)
    return x @ (right * scales).float().T


def to_float8(x):
    assert x.dtype == torch.float32
    return (x / 3).clamp(-448, 448).to(torch.float8_e4m3fn)


def to_float8_by_way_of_half(x):
    assert x.dtype == torch.float32
    return (x * (1 / 3)).clamp(-448, 448).half().to(torch.float8_e4m3fn)


def to_float8_at_another_scale(x):
    assert x.dtype == torch.float32
    return (x / 4).clamp(-448, 448).to(torch.float8_e4m3fn)
