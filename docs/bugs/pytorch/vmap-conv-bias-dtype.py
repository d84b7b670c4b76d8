# Found by tensorhound in torch.nn.functional.conv2d (torch 2.16.0+cu132): differs under vmap, in its dtype. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional
from torch.utils._pytree import tree_map

def call(input, weight, bias):
    return torch.nn.functional.conv2d(input, weight, bias=bias, padding="same")

input = torch.tensor([[[1]]], dtype=torch.int32)
weight = torch.tensor([[[[1]]]], dtype=torch.int32)
bias = torch.tensor([1.0], dtype=torch.float32)
want = call(input, weight, bias)
got = tree_map(lambda y: y[1], torch.vmap(lambda bias: call(input, weight, bias), -1)(torch.stack([(bias / 2).to(bias.dtype), bias], -1)))
message = "WRONG RESULT. The call alone gives `want`."
print(f"got  {got.dtype}\nwant {want.dtype}")
assert got.dtype == want.dtype, message
print("The bug is gone.")
