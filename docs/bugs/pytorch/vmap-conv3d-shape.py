# Found by tensorhound in torch.nn.functional.conv3d (torch 2.16.0+cu132): differs under vmap, in its shape. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional
from torch.utils._pytree import tree_map

def call(input, weight, bias):
    return torch.nn.functional.conv3d(input, weight, bias=bias, stride=(1,))

input = torch.full((2, 1, 2, 1), 1.0, dtype=torch.float32)
weight = torch.full((2, 2, 1, 2, 1), 1.0, dtype=torch.float32)
bias = torch.full((2,), 1.0, dtype=torch.float32)
want = call(input, weight, bias)
got = tree_map(lambda y: y[1], torch.vmap(call)(torch.stack([(input / 2).to(input.dtype), input]), torch.stack([(weight / 2).to(weight.dtype), weight]), torch.stack([(bias / 2).to(bias.dtype), bias])))
message = "WRONG RESULT. The call alone gives `want`."
print(f"got  {got.shape}\nwant {want.shape}")
assert got.shape == want.shape, message
print("The bug is gone.")
