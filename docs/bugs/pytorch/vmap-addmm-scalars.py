# Found by tensorhound in torch.addmv (torch 2.16.0+cu132): differs under vmap, in its dtype. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
from torch.utils._pytree import tree_map

def call(input, mat, vec):
    return torch.addmv(input, mat, vec, alpha=0.0)

input = torch.tensor(1, dtype=torch.int16)
mat = torch.tensor([[1]], dtype=torch.int16)
vec = torch.tensor([1], dtype=torch.int16)
want = call(input, mat, vec)
got = tree_map(lambda y: y[1], torch.vmap(lambda vec: call(input, mat, vec), -1)(torch.stack([(vec / 2).to(vec.dtype), vec], -1)))
message = "WRONG RESULT. The call alone gives `want`."
print(f"got  {got.dtype}\nwant {want.dtype}")
assert got.dtype == want.dtype, message
print("The bug is gone.")
