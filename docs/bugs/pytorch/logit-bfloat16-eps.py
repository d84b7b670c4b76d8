# Found by tensorhound in torch.logit (torch 2.16.0+cu132): differs from its own decomposition. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
from torch._decomp import decomposition_table
from torch.fx.experimental.proxy_tensor import make_fx

def call(input):
    return torch.logit(input, eps=1e-05)

input = torch.tensor(1000.0, dtype=torch.bfloat16)
want = make_fx(lambda *xs: call(*xs), decomposition_table)(input)(input)
got = call(input)
message = "WRONG RESULT. The result is inf, and should be 11.5. The library's decomposition, which its compilers use in its place, gives `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=1.77, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
