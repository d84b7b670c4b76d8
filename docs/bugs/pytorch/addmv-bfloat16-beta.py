# Found by tensorhound in torch.addmv (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input, mat, vec):
    return torch.addmv(input, mat, vec, beta=-1.0, alpha=0)

input = torch.tensor(1.0, dtype=torch.bfloat16)
mat = torch.full((3, 2047), 1.0, dtype=torch.bfloat16)
vec = torch.full((2047,), 1.0, dtype=torch.bfloat16)
want = call(input.double(), mat.double(), vec.double())
got = call(input, mat, vec)
message = "WRONG RESULT. Element [0] of the result is 1, and should be -1. No rounding is involved. The same values in float64 give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
assert got.shape == want.shape, message
torch.testing.assert_close(got.flatten()[0], want.flatten()[0], rtol=0, atol=0, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
