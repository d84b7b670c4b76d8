import torch
from torch._decomp import decomposition_table
from torch.fx.experimental.proxy_tensor import make_fx


def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()


def call(input):
    return torch.nn.functional.hardsigmoid(input)


input = torch.tensor(1.0, dtype=torch.float64)
want = make_fx(
    lambda *xs: (
        lambda input: torch.autograd.functional.jacobian(
            lambda input: weighted_sum(call(input), 1), input, create_graph=True
        )
    )(*xs),
    decomposition_table,
)(input)(input)
input = torch.tensor(1.0, dtype=torch.float64)
got = torch.autograd.functional.jacobian(
    lambda input: weighted_sum(call(input), 1), input, create_graph=True
)
torch.testing.assert_close(got, want, rtol=0, atol=3.88e-11, check_dtype=False)
