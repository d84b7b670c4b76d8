import torch


def f(x, weight, unrelated):
    unrelated.fill_(3.0)
    y = torch.nn.functional.rms_norm(x, (6,), weight, eps=3.0)
    return y.expand(4, 3, 4, 2, 2, 6), torch.unsafe_split(y, 6)[0]


x = torch.ones(288).as_strided((3, 4, 2, 2, 6), (96, 24, 12, 1, 2))
one, other = torch.compile(f)(x, torch.ones(6), torch.ones(6, 16, 3, 4))
assert torch._C._is_alias_of(one, other)
