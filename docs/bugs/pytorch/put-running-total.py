# Found by tensorhound in torch.put (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input, index, source):
    return torch.put(input, index, source, accumulate=True)

input = torch.full((2,), 1.0, dtype=torch.bfloat16)
index = torch.full((3, 24, 6), 1, dtype=torch.int64)
source = torch.full((3, 144), 1.0, dtype=torch.bfloat16)
want = call(input.double(), index, source.double())
got = call(input, index, source)
message = "WRONG RESULT. Element [1] of the result is 256, and should be 433. That is 46.7 budgets of rounding, where an honest algorithm stays within 16. The same values in float64 give `want`. Probably a running total is kept in too narrow a dtype."
print(f"got  {got.flatten()[1]}\nwant {want.flatten()[1]}")
torch.testing.assert_close(got, want, rtol=0, atol=60.6, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
