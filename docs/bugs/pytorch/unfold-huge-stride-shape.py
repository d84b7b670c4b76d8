# Found by tensorhound in torch.nn.functional.unfold (torch 2.16.0+cu132): differs from its own decomposition, in its shape. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional
from torch._decomp import decomposition_table
from torch.fx.experimental.proxy_tensor import make_fx

def call(input):
    return torch.nn.functional.unfold(input, 1, stride=9223372036854775807)

input = torch.full((1, 4, 1), 1.0, dtype=torch.float32)
want = make_fx(lambda *xs: call(*xs), decomposition_table)(input)(input)
got = call(input)
message = "WRONG RESULT. The library's decomposition, which its compilers use in its place, gives `want`."
print(f"got  {got.shape}\nwant {want.shape}")
assert got.shape == want.shape, message
print("The bug is gone.")
