# Found by tensorhound in torch.lu_solve (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input, LU_data, LU_pivots):
    return torch.lu_solve(input, LU_data, LU_pivots)

input = torch.full((3, 1), 1.0, dtype=torch.float32)
LU_data = torch.full((3, 3, 3), 6e+27, dtype=torch.float32)
LU_pivots = torch.full((3, 3), 1, dtype=torch.int32)
want = call(input.double(), LU_data.double(), LU_pivots)
got = call(input, LU_data, LU_pivots)
message = "WRONG RESULT. Element [0, 1, 0] of the result is -inf, and should be -5.99999978e+27. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.flatten()[1]}\nwant {want.flatten()[1]}")
assert got.shape == want.shape, message
torch.testing.assert_close(got.flatten()[1], want.flatten()[1], rtol=0, atol=1.12e+24, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
