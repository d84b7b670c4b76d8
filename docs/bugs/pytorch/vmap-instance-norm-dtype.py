# Found by tensorhound in torch.nn.functional.instance_norm (torch 2.16.0+cu132): differs under vmap, in its dtype. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional
from torch.utils._pytree import tree_map

def call(input, bias):
    return torch.nn.functional.instance_norm(input, bias=bias)

input = torch.full((1, 1, 2), 1.0, dtype=torch.bfloat16)
bias = torch.tensor(1.0, dtype=torch.float32)
want = call(input, bias)
got = tree_map(lambda y: y[1], torch.vmap(call)(torch.stack([(input / 2).to(input.dtype), input]), torch.stack([(bias / 2).to(bias.dtype), bias])))
message = "WRONG RESULT. The call alone gives `want`."
print(f"got  {got.dtype}\nwant {want.dtype}")
assert got.dtype == want.dtype, message
print("The bug is gone.")
