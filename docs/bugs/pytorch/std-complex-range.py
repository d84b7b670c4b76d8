# Found by tensorhound in torch.std (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input):
    return torch.std(input)

input = torch.tensor([complex(6e+29, 3e+29), complex(3e+29, 6e+29)], dtype=torch.complex64)
want = call(input.cdouble())
got = call(input)
message = "WRONG RESULT. The result is inf, and should be 3.00000005e+29. The same values in float64 give `want`. Probably an intermediate value leaves the dtype's range, although the result fits."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=3.8e+25, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
