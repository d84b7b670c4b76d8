"""A compiled call with out= set to a view returns that view and not its base."""

import torch


def negate_into(view, other):
    return torch.neg(other, out=view)


def run(f):
    base = torch.arange(8.0)
    return f(base[:4], base[:4])


torch.testing.assert_close(run(torch.compile(negate_into)), run(negate_into))
