# Found by tensorhound in torch.addbmm (torch 2.16.0+cu132): differs in place. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input, batch1, batch2):
    return torch.addbmm(input, batch1, batch2)
def variant(input, batch1, batch2):
    return torch.Tensor.addbmm_(input, batch1, batch2)

input = torch.tensor([[1.0], [-1.0]], dtype=torch.float32)
batch1 = torch.full((2, 2, 1), 1.0, dtype=torch.float32)
batch2 = torch.full((2, 1, 2), 1.0, dtype=torch.float32)
want = call(input, batch1, batch2)
got = variant(input, batch1, batch2)
message = "WRONG RESULT. Element [1, 0] of the result is 3, and should be 1. No rounding is involved. Out of place, it gives `want`."
print(f"got  {got.flatten()[2]}\nwant {want.flatten()[2]}")
assert got.shape == want.shape, message
torch.testing.assert_close(got.flatten()[2], want.flatten()[2], rtol=0, atol=0, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
