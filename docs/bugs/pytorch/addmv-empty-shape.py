# Found by tensorhound in torch.addmv (torch 2.16.0+cu132): differs from its own decomposition, in its shape. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
from torch._decomp import decomposition_table
from torch.fx.experimental.proxy_tensor import make_fx

def call(input, mat, vec):
    return torch.addmv(input, mat, vec)

input = torch.tensor(1.0, dtype=torch.float32)
mat = torch.full((1, 0), 0.0, dtype=torch.float32)
vec = torch.full((0,), 0.0, dtype=torch.float32)
want = make_fx(lambda *xs: call(*xs), decomposition_table)(input, mat, vec)(input, mat, vec)
got = call(input, mat, vec)
message = "WRONG RESULT. The library's decomposition, which its compilers use in its place, gives `want`."
print(f"got  {got.shape}\nwant {want.shape}")
assert got.shape == want.shape, message
print("The bug is gone.")
