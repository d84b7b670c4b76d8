# Found by tensorhound in torch.clip (torch 2.16.0+cu132): differs under vmap, in its dtype. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
from torch.utils._pytree import tree_map

def call(input, max):
    return torch.clip(input, max=max)

input = torch.tensor(1, dtype=torch.int64)
max = torch.tensor([1], dtype=torch.int32)
want = call(input, max)
got = tree_map(lambda y: y[1], torch.vmap(lambda input: call(input, max), -1)(torch.stack([(input / 2).to(input.dtype), input], -1)))
message = "WRONG RESULT. The call alone gives `want`."
print(f"got  {got.dtype}\nwant {want.dtype}")
assert got.dtype == want.dtype, message
print("The bug is gone.")
