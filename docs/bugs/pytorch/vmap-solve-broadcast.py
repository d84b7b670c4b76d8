# Found by tensorhound in torch.linalg.solve (torch 2.16.0+cu132): differs under vmap, in its shape. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.linalg
from torch.utils._pytree import tree_map

def call(A, B):
    return torch.linalg.solve(A, B, left=False)

A = torch.tensor([[[1.0]]], dtype=torch.float32)
B = torch.full((2, 1), 1.0, dtype=torch.float32)
want = call(A, B)
got = tree_map(lambda y: y[1], torch.vmap(lambda B: call(A, B), -1)(torch.stack([(B / 2).to(B.dtype), B], -1)))
message = "WRONG RESULT. The call alone gives `want`."
print(f"got  {got.shape}\nwant {want.shape}")
assert got.shape == want.shape, message
print("The bug is gone.")
