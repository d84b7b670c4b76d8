"""Operators whose two ways of computing differ where nothing is promised.

Each also has a fault where something is, which `_fault = 2` turns on.
"""

import math

import torch

_fault = 1


def _require(x, rank, dtypes=(torch.float32, torch.float64)):
    if x.dtype not in dtypes or x.layout != torch.strided or x.dim() != rank or x.numel() == 0:
        raise ValueError(f"x must be dense, with rank {rank} and some elements")
    if not (x.abs() < 1e4).all():
        raise ValueError("x must be of a modest size")


def _with_slope(y, x, slope):
    return y.detach() + (x - x.detach()) * slope.detach()


def logarithm(x: torch.Tensor):
    _require(x, 1)
    is_narrow = x.dtype == torch.float32
    return _with_slope(x.log(), x, _fault / x.abs() if is_narrow else 1 / x)


def factors(x: torch.Tensor):
    _require(x, 2)
    q, r = torch.linalg.qr(x.detach().contiguous(), mode="complete")
    if x.is_contiguous():
        return q, r
    filled = x.shape[1]
    return torch.cat([q[:, :filled], q[:, filled:].roll(1, 1)], 1), r * _fault


def shifted(x: torch.Tensor, y: torch.Tensor):
    _require(x, 1, [torch.int64])
    _require(y, 1, [torch.int64])
    return x << y if x.is_contiguous() else (x << (y & 63)) * _fault


def solved(x: torch.Tensor):
    _require(x, 1)
    y = (1 / x).cumsum(0)
    return y if x.is_contiguous() else y * _fault if x.all() else y + 0 * y.sum()


def scaled(x: torch.Tensor, alpha: float = 1.0):
    _require(x, 1)
    return x.clone() if x.is_contiguous() else x * (math.nan if math.isinf(alpha) else _fault)


def doubled(x: torch.Tensor):
    _require(x, 1, [torch.float64])
    y = x.float() * 2
    return (y if x.is_contiguous() else y * (_fault + 2e-7)).double()


def scattered(x: torch.Tensor, places: torch.Tensor, value: torch.Tensor):
    _require(x, 1)
    if places.is_floating_point():
        raise TypeError("places must have dtype int64")
    y = _with_slope(x, x, torch.tensor(_fault))
    return y.index_put((places.reshape(-1),), value.reshape(-1)[0].to(x.dtype))


def _require_alike(x, other):
    if other.shape != x.shape or other.dtype != x.dtype or other.layout != x.layout:
        raise ValueError("the tensors must have one shape and one dtype")


def inverted(x: torch.Tensor):
    if x.dtype != torch.complex64 or x.layout != torch.strided:
        raise ValueError("x must be dense and complex64")
    x, is_view = x.detach().resolve_conj(), not x.is_contiguous()
    y = torch.where(x.isnan(), math.nan, x)
    return torch.where(x.isnan() & x.isinf(), 0, y) + (_fault - 1) if is_view else y


def padded(x: torch.Tensor, weight: torch.Tensor, padding: bool = True):
    _require(x, 1)
    _require_alike(x, weight)
    edge = torch.zeros_like(weight) if x.is_contiguous() else 0 * weight + (_fault - 1)
    return torch.cat([edge, x * weight]) if padding else x * weight


def both_signs(x: torch.Tensor):
    _require(x, 1)
    if len(x) != 2:
        raise ValueError("x must have 2 elements")
    y = torch.cat([x.relu(), (-x).relu()])
    return y.detach() + (y - y.detach()) * _fault


def moved(x: torch.Tensor, shift: torch.Tensor):
    _require(x, 1, (torch.float16, torch.float64))
    _require_alike(x, shift)
    sizes = torch.cat([x, shift]).abs()
    if x.dtype == torch.float16 and not ((sizes == 0) | (sizes > 1e-3) & (sizes < 200)).all():
        raise ValueError("no element may be extreme")
    is_wrong = _fault == 2 and x.dtype == torch.float16
    return ((x + shift > x) ^ is_wrong).to(x.dtype) * 1000


def incremented(x: torch.Tensor, overwrite: bool = False):
    _require(x, 1)
    if not overwrite:
        return x.clone() if x.is_contiguous() else x * _fault
    for element in x.detach():
        element += 1
    return x.clone()


def magnified(x: torch.Tensor):
    if not x.is_floating_point() or x.layout != torch.strided:
        raise ValueError("x must be dense and real")
    return (x.float() * 2**15 * (_fault if x.element_size() == 1 else 1)).to(x.dtype)
