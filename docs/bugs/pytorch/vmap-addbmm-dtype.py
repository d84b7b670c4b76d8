# Found by tensorhound in torch.addbmm (torch 2.16.0+cu132): differs under vmap, in its dtype. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
from torch.utils._pytree import tree_map

def call(input, batch1, batch2):
    return torch.addbmm(input, batch1, batch2)

input = torch.tensor(1, dtype=torch.uint8)
batch1 = torch.tensor([[[1]]], dtype=torch.uint8)
batch2 = torch.tensor([[[1]]], dtype=torch.uint8)
want = call(input, batch1, batch2)
got = tree_map(lambda y: y[1], torch.vmap(call)(torch.stack([(input / 2).to(input.dtype), input]), torch.stack([(batch1 / 2).to(batch1.dtype), batch1]), torch.stack([(batch2 / 2).to(batch2.dtype), batch2])))
message = "WRONG RESULT. The call alone gives `want`."
print(f"got  {got.dtype}\nwant {want.dtype}")
assert got.dtype == want.dtype, message
print("The bug is gone.")
