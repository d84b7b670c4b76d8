# Found by tensorhound in torch.matrix_exp (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input):
    return torch.matrix_exp(input)

input = torch.full((2, 2), 1.0, dtype=torch.float16)
want = call(input.double())
got = call(input)
message = "WRONG RESULT. Element [0, 0] of the result is inf, and should be 4.19452805. The same values in float64 give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
assert got.shape == want.shape, message
torch.testing.assert_close(got.flatten()[0], want.flatten()[0], rtol=0, atol=0.167, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
