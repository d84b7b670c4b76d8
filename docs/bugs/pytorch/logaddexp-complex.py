# Found by tensorhound in torch.logaddexp (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input, other):
    return torch.logaddexp(input, other)

input = torch.tensor(complex(-100.0, -100.0), dtype=torch.complex64)
other = torch.tensor(1.0, dtype=torch.float32)
want = call(input.cdouble(), other.double())
got = call(input, other)
message = "WRONG RESULT. The real part of the result is -nan, and should be 1. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.flatten()[0].real}\nwant {want.flatten()[0].real}")
assert got.shape == want.shape, message
torch.testing.assert_close(got.flatten()[0].real, want.flatten()[0].real, rtol=0, atol=6e-05, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
