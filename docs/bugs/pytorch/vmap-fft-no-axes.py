# Found by tensorhound in torch.fft.fft2 (torch 2.16.0+cu132): differs under vmap. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.fft
from torch.utils._pytree import tree_map

def call(input):
    return torch.fft.fft2(input, dim=())

input = torch.full((2,), 1.0, dtype=torch.float32)
want = call(input)
got = tree_map(lambda y: y[1], torch.vmap(call)(torch.stack([(input / 2).to(input.dtype), input])))
message = "WRONG RESULT. The real part of element [0] of the result is 2, and should be 1. No rounding is involved. The call alone gives `want`."
print(f"got  {got.flatten()[0].real}\nwant {want.flatten()[0].real}")
assert got.shape == want.shape, message
torch.testing.assert_close(got.flatten()[0].real, want.flatten()[0].real, rtol=0, atol=0, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
