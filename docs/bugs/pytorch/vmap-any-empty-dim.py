# Found by tensorhound in torch.all (torch 2.16.0+cu132): differs under vmap, in its shape. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
from torch.utils._pytree import tree_map

def call(input):
    return torch.all(input, dim=())

input = torch.tensor([1.0], dtype=torch.float32)
want = call(input)
got = tree_map(lambda y: y[1], torch.vmap(call)(torch.stack([(input / 2).to(input.dtype), input])))
message = "WRONG RESULT. The call alone gives `want`."
print(f"got  {got.shape}\nwant {want.shape}")
assert got.shape == want.shape, message
print("The bug is gone.")
