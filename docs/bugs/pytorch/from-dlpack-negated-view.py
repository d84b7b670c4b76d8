# Found by tensorhound in torch.from_dlpack (torch 2.16.0+cu132): is wrong on a conjugated or negated view. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(ext_tensor):
    return torch.from_dlpack(ext_tensor)

ext_tensor = torch.tensor(1.0, dtype=torch.float32)
want = call(ext_tensor)
got = call(torch._neg_view(-ext_tensor))
message = "WRONG RESULT. The result is -1, and should be 1. No rounding is involved. Contiguous copies of the same values give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
assert got.shape == want.shape, message
torch.testing.assert_close(got.flatten()[0], want.flatten()[0], rtol=0, atol=0, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
