# Found by tensorhound in torch.block_diag (torch 2.16.0+cu132): differs from its own decomposition, in its dtype. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
from torch._decomp import decomposition_table
from torch.fx.experimental.proxy_tensor import make_fx

def call(tensors0, tensors1):
    return torch.block_diag(tensors0, tensors1)

tensors0 = torch.tensor([1.0], dtype=torch.bfloat16)
tensors1 = torch.tensor(1.0, dtype=torch.float32)
want = make_fx(lambda *xs: call(*xs), decomposition_table)(tensors0, tensors1)(tensors0, tensors1)
got = call(tensors0, tensors1)
message = "WRONG RESULT. The library's decomposition, which its compilers use in its place, gives `want`."
print(f"got  {got.dtype}\nwant {want.dtype}")
assert got.dtype == want.dtype, message
print("The bug is gone.")
