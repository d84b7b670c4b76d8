# Found by tensorhound in torch.nanmean (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input):
    return torch.nanmean(input)

input = torch.full((65537,), 1.0, dtype=torch.float16)
want = call(input.double())
got = call(input)
message = "WRONG RESULT. The result is inf, and should be 1. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=0.0157, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
