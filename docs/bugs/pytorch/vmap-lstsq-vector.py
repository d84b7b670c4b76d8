# Found by tensorhound in torch.linalg.lstsq (torch 2.16.0+cu132): differs under vmap, in its shape. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.linalg
from torch.utils._pytree import tree_map

def call(input, b):
    return torch.linalg.lstsq(input, b)

input = torch.tensor([[[1.0]]], dtype=torch.float32)
b = torch.tensor([[1.0]], dtype=torch.float32)
want = call(input, b)[0]
got = tree_map(lambda y: y[1], torch.vmap(call)(torch.stack([(input / 2).to(input.dtype), input]), torch.stack([(b / 2).to(b.dtype), b])))[0]
message = "WRONG RESULT. The call alone gives `want`."
print(f"got  {got.shape}\nwant {want.shape}")
assert got.shape == want.shape, message
print("The bug is gone.")
