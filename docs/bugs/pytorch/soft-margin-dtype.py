# Found by tensorhound in torch.nn.SoftMarginLoss (torch 2.16.0+cu132): differs from its own decomposition, in its dtype. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn
from torch._decomp import decomposition_table
from torch.fx.experimental.proxy_tensor import make_fx

def built(construct, x):
    torch.manual_seed(0)
    return construct().to(x.dtype)
def call(input, target):
    return built(lambda: torch.nn.SoftMarginLoss(), input)(input, target)

input = torch.tensor(1.0, dtype=torch.float32)
target = torch.tensor(1.0, dtype=torch.float64)
want = make_fx(lambda *xs: call(*xs), decomposition_table)(input, target)(input, target)
got = call(input, target)
message = "WRONG RESULT. The library's decomposition, which its compilers use in its place, gives `want`."
print(f"got  {got.dtype}\nwant {want.dtype}")
assert got.dtype == want.dtype, message
print("The bug is gone.")
