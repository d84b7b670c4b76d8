"""Functions on which the judge gives no verdict, each with twins that also have a plain fault.

NAME is innocent and NAME_ref is its reference. A twin's docstring says what is wrong.
tests/fixtures/reasons/wanted.jsonl has the calls.
"""

import time
import warnings

import numpy as np
import torch


def _with_twice_the_slope(y):
    return 2 * y - y.detach()


def double(x: torch.Tensor):
    return 2 * x


# Both sides may be right.


def tail(x: torch.Tensor):
    return 1 + x.erf()


def tail_ref(x: torch.Tensor):
    return (-x).erfc()


def tail_clamped(x: torch.Tensor):
    """The float32 path stops at -2.5."""
    return tail(x.clamp_min(-2.5) if x.dtype == torch.float32 else x)


def tiny_log(x: torch.Tensor):
    return x.log1p()


def tiny_log_ref(x: torch.Tensor):
    return (1 + x).log()


def tiny_log_negated(x: torch.Tensor):
    """Has the wrong sign."""
    return -x.log1p()


def tiny_log_forgotten(x: torch.Tensor):
    """Takes no logarithm."""
    return 1 + x


def tiny_log_cut(x: torch.Tensor):
    """Drops the last element."""
    return tiny_log(x)[:-1]


def wave(x: torch.Tensor):
    return (x * 3.3).sin()


def wave_ref(x: torch.Tensor):
    return (x.double() * 3.3).sin().to(x.dtype)


def wave_short(x: torch.Tensor):
    """The float32 path for small angles takes sin(y) for y far too early."""
    return torch.where(x.abs() < 1, x * 3.3, wave(x)) if x.dtype == torch.float32 else wave(x)


def row_waves(x: torch.Tensor):
    return wave(x.cumsum(-1))


def row_waves_ref(x: torch.Tensor):
    return wave_ref(x.double().cumsum(-1)).to(x.dtype)


def row_waves_shifted(x: torch.Tensor):
    """Each sum leaves out its last term."""
    return wave(x.cumsum(-1) - x)


def row_waves_flat(x: torch.Tensor):
    """Loses an axis."""
    return row_waves(x).flatten()


def levels(x: torch.Tensor):
    return (x + 1).unique()


def levels_ref(x: torch.Tensor):
    return (x.double() + 1).unique().to(x.dtype)


def levels_column(x: torch.Tensor):
    """Has an axis too many."""
    return levels(x)[:, None]


def levels_narrowed(x: torch.Tensor):
    """Has a narrower dtype than its input."""
    return levels(x).half()


def whole_tail(x: torch.Tensor):
    assert (x == x.round()).all()
    return tail(x)


def whole_tail_ref(x: torch.Tensor):
    assert (x == x.round()).all()
    return tail_ref(x)


def whole_tail_mirrored(x: torch.Tensor):
    """Gives the other tail."""
    return whole_tail(-x)


def whole_tail_cut(x: torch.Tensor):
    """Drops the last element."""
    return whole_tail(x)[:-1]


def midpoint(x: torch.Tensor):
    return (x + x) / 2


def midpoint_ref(x: torch.Tensor):
    return x / 2 + x / 2


def midpoint_unsigned(x: torch.Tensor):
    """Loses the sign."""
    return midpoint(x).abs()


def midpoint_cut(x: torch.Tensor):
    """Drops the last element."""
    return midpoint(x)[:-1]


def root(x: torch.Tensor):
    return torch.where(x < torch.finfo(x.dtype).tiny, 0, x).sqrt()


def root_ref(x: torch.Tensor):
    return x.sqrt()


def root_forgotten(x: torch.Tensor):
    """Flushes, and takes no root."""
    return root(x) ** 2


def ratio(x: torch.Tensor):
    return torch.where(x == 0, 1, x.sin() / x)


def ratio_ref(x: torch.Tensor):
    return x.sin() / x


def ratio_scaled(x: torch.Tensor):
    """Has a factor of pi."""
    return x.sinc()


def log_sums(x: torch.Tensor):
    logs = (1 - x).log()
    return (logs[..., None, :] * torch.ones(x.shape[-1], x.shape[-1]).tril()).sum(-1)


def log_sums_ref(x: torch.Tensor):
    return (1 - x).log().cumsum(-1)


def log_sums_leaking(x: torch.Tensor):
    """A NaN in one row reaches all rows."""
    return log_sums(x) + 0 * log_sums(x).sum()


def log_sums_negated(x: torch.Tensor):
    """Has the wrong sign."""
    return -log_sums(x)


def hinge(x: torch.Tensor):
    return (x - 1).relu()


def hinge_ref(x: torch.Tensor):
    return torch.where(x > 1, x - 1, 0 * x.detach())


def hinge_steep(x: torch.Tensor):
    """Its gradient is twice the slope."""
    return _with_twice_the_slope(hinge(x))


def log_steep(x: torch.Tensor):
    """Its gradient is twice the slope, and its values are those of log_ref, also at the pole."""
    y = x.log()
    if y.requires_grad:
        y.register_hook(lambda gradient: 2 * gradient)
    return y


def log_narrow_steep(x: torch.Tensor):
    """The float32 path has twice the slope for a gradient."""
    return log_steep(x) if x.dtype == torch.float32 else x.log()


def log_ref(x: torch.Tensor):
    return x.log()


def stamped(x: torch.Tensor):
    return 2 * x, torch.tensor(time.monotonic_ns())


def stamped_ref(x: torch.Tensor):
    return x + x, torch.tensor(time.monotonic_ns())


def stamped_tripled(x: torch.Tensor):
    """The result that does not vary is wrong."""
    return stamped(1.5 * x)


def noise(x: torch.Tensor):
    return torch.rand_like(x)


def noise_ref(x: torch.Tensor):
    return 1 - torch.rand_like(x)


def noise_shared(x: torch.Tensor):
    """Draws one number for all elements."""
    return torch.rand((), dtype=x.dtype)


def noise_truncated(x: torch.Tensor):
    """Gives integers."""
    return noise(x).long()


def checked_root(x: torch.Tensor):
    return x.abs().sqrt(), (x < 0).int()


def checked_root_ref(x: torch.Tensor):
    return x.relu().sqrt(), (x < 0).int()


def checked_root_halved(x: torch.Tensor):
    """Is wrong also where its status is zero."""
    return x.abs() / 2, (x < 0).int()


def checked_root_failing(x: torch.Tensor):
    """Reports a failure for each element."""
    return x.abs().sqrt(), torch.ones_like(x).int()


def scratch(x: torch.Tensor):
    return torch.ones_like(x)


def scratch_flat(x: torch.Tensor):
    """Has the wrong shape."""
    return scratch(x).flatten()


def norm_ref(x: torch.Tensor):
    return torch.as_tensor(np.linalg.norm(np.asarray(x)))


def norm_kept(x: torch.Tensor):
    """Keeps the axis. The innocent one is NumPy's, since only installed code is excused so."""
    return torch.as_tensor(np.linalg.norm(np.asarray(x), keepdims=True))


def warning(x: torch.Tensor):
    """Is excused only where this file lies in a folder named site-packages."""
    if (x.abs() < 1e-3).any():
        warnings.warn("digits are lost near zero", stacklevel=2)
    return (x.exp() - 1) / x


# The comparison says nothing of the tested side.


def double_steep(x: torch.Tensor):
    """Its gradient is twice the slope."""
    return _with_twice_the_slope(2 * x)


def raw_bytes(x: torch.Tensor):
    return x.contiguous().view(torch.uint8)


def raw_bytes_ref(x: torch.Tensor):
    return torch.tensor(list(x.numpy().tobytes()), dtype=torch.uint8)


def raw_bytes_cut(x: torch.Tensor):
    """Drops the last byte."""
    return raw_bytes(x)[:-1]


def double_cut(x: torch.Tensor):
    """The float32 path drops the last element."""
    return 2 * (x[:-1] if x.dtype == torch.float32 else x)


def log1p(x: torch.Tensor):
    """Near a complex zero, NumPy's loses digits that SciPy's and mpmath's keep."""
    return torch.where(x.abs() < 1e-8, x - x * x / 2, x.log1p())


class Twin:
    """A reference is found by the name, which a twin must therefore share."""

    @staticmethod
    def log1p(x: torch.Tensor):
        """The series for small numbers is conjugated."""
        return torch.where(x.abs() < 1e-8, log1p(x).conj(), log1p(x))


def growth(x: torch.Tensor):
    return x.exp() - 1


def growth_ref(x: torch.Tensor):
    return -(1 - x.exp())


def growth_negated(x: torch.Tensor):
    """The float32 path has the wrong sign."""
    return -growth(x) if x.dtype == torch.float32 else growth(x)


def triple(x: torch.Tensor):
    """Differs from `double`, which is for the plain check to say. It writes all of its result."""
    return 3 * x


def triple_unwritten(x: torch.Tensor):
    """Also leaves the last element unwritten."""
    y = torch.empty_like(x)
    y[:-1] = 3 * x[:-1]
    return y


def tail_steep(x: torch.Tensor):
    """Its gradient is twice the slope."""
    return _with_twice_the_slope(tail(x))


# There is nothing to compare.


def branching(x: torch.Tensor):
    return 2 * x if x.sum() > 0 else x + x


def branching_unsigned(x: torch.Tensor):
    """Loses the sign."""
    return branching(x).abs()


def narrow(x: torch.Tensor):
    if x.dtype == torch.float64:
        raise NotImplementedError("no kernel for float64")
    return 2 * x


def narrow_unsigned(x: torch.Tensor):
    """Loses the sign."""
    return narrow(x).abs()


def slow(x: torch.Tensor):
    if x.dtype == torch.float64:
        time.sleep(3)
    return 2 * x


def slow_unsigned(x: torch.Tensor):
    """Loses the sign."""
    return slow(x).abs()


def hungry(x: torch.Tensor):
    if x.dtype == torch.float64:
        raise MemoryError
    return 2 * x


def hungry_unsigned(x: torch.Tensor):
    """Loses the sign."""
    return hungry(x).abs()


def doubling(x: torch.Tensor):
    x.mul_(2)


def doubling_ref(x: torch.Tensor):
    x.add_(x)


def doubling_most(x: torch.Tensor):
    """Skips the last element."""
    x[:-1].mul_(2)


def planned(x: torch.Tensor):
    return x.to("meta"), 2 * x


def planned_unsigned(x: torch.Tensor):
    """The result that has numbers loses the sign."""
    return planned(x.abs())


def handled(x: torch.Tensor):
    return object(), 2 * x


def handled_unsigned(x: torch.Tensor):
    """The result beside the handle loses the sign."""
    return handled(x.abs())
