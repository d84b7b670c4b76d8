# Found by tensorhound in torch.index_add (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input, index, source):
    return torch.index_add(input, 1, index, source)

input = torch.full((2, 2), complex(1.0, 0.0), dtype=torch.complex32)
index = torch.full((3928,), 1, dtype=torch.int64)
source = torch.full((2, 3928), complex(1.0, 0.0), dtype=torch.complex32)
want = call(input.cdouble(), index, source.cdouble())
got = call(input, index, source)
message = "WRONG RESULT. The real part of element [1, 1] of the result is 2048, and should be 3929. That is 475 budgets of rounding, where an honest algorithm stays within 16. The same values in float64 give `want`. Probably a running total is kept in too narrow a dtype."
print(f"got  {got.flatten()[3].real}\nwant {want.flatten()[3].real}")
torch.testing.assert_close(got, want, rtol=0, atol=90.8, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
