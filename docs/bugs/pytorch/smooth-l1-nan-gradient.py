# Found by tensorhound in torch.nn.SmoothL1Loss (torch 2.16.0+cu132): has a gradient that differs from its own decomposition's, given NaN or infinity. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn
from torch._decomp import decomposition_table
from torch.fx.experimental.proxy_tensor import make_fx

def built(construct, x):
    torch.manual_seed(0)
    return construct().to(x.dtype)
def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input, target):
    return built(lambda: torch.nn.SmoothL1Loss(), input)(input, target)

input = torch.tensor(float("nan"), dtype=torch.float32)
target = torch.tensor(1.0, dtype=torch.float32)
want = make_fx(lambda *xs: (lambda input, target: torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input, target), 1), input, create_graph=True))(*xs), decomposition_table)(input, target)(input, target)
got = torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input, target), 1), input, create_graph=True)
message = "WRONG RESULT. Result 0 is nan, and should be 0. The library's decomposition, which its compilers use in its place, gives `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=3.01e-36, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
