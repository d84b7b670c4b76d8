# Found by tensorhound in torch.linspace (torch 2.16.0+cu132): differs under vmap, in its dtype. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
from torch.utils._pytree import tree_map

def call(start):
    return torch.linspace(start, 1.0, 0)

start = torch.tensor(1.0, dtype=torch.float32)
want = call(start)
got = tree_map(lambda y: y[1], torch.vmap(call)(torch.stack([(start / 2).to(start.dtype), start])))
message = "WRONG RESULT. The call alone gives `want`."
print(f"got  {got.dtype}\nwant {want.dtype}")
assert got.dtype == want.dtype, message
print("The bug is gone.")
