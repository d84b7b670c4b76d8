# Found by tensorhound in torch.nn.MultiMarginLoss (torch 2.16.0+cu132): differs from its own decomposition, given NaN or infinity. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn
from torch._decomp import decomposition_table
from torch.fx.experimental.proxy_tensor import make_fx

def built(construct, x):
    torch.manual_seed(0)
    return construct().to(x.dtype)
def call(input, target):
    return built(lambda: torch.nn.MultiMarginLoss(), input)(input, target)

input = torch.full((2,), float("nan"), dtype=torch.float32)
target = torch.tensor(1, dtype=torch.int64)
want = make_fx(lambda *xs: call(*xs), decomposition_table)(input, target)(input, target)
got = call(input, target)
message = "WRONG RESULT. The result is 0, and should be nan. The library's decomposition, which its compilers use in its place, gives `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=3.01e-36, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
