# Found by tensorhound in torch.nn.functional.hardsigmoid (torch 2.16.0+cu132): has a gradient that differs from its own decomposition's. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional
from torch._decomp import decomposition_table
from torch.fx.experimental.proxy_tensor import make_fx

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input):
    return torch.nn.functional.hardsigmoid(input)

input = torch.tensor(1.0, dtype=torch.float64)
want = make_fx(lambda *xs: (lambda input: torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input.clone(memory_format=torch.contiguous_format)), 1), input, create_graph=True))(*xs), decomposition_table)(input)(input)
input = torch.tensor(1.0, dtype=torch.float64)
got = torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input.clone(memory_format=torch.contiguous_format)), 1), input, create_graph=True)
message = "WRONG RESULT. The result is 0.1666666716337204, and should be 0.1666666666666667. That is 1.34e+08 budgets of rounding, where an honest algorithm stays within 1.05e+06. The library's decomposition, which its compilers use in its place, gives `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=3.88e-11, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
