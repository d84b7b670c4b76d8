# Found by tensorhound in torch.addbmm (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input, batch1, batch2):
    return torch.addbmm(input, batch1, batch2)

input = torch.tensor([1.0], dtype=torch.bfloat16)
batch1 = torch.full((32768, 1, 2), 1.0, dtype=torch.bfloat16)
batch2 = torch.full((32768, 2, 1), 1.0, dtype=torch.bfloat16)
want = call(input.double(), batch1.double(), batch2.double())
got = call(input, batch1, batch2)
message = "WRONG RESULT. Element [0, 0] of the result is 512, and should be 65537. That is 126 budgets of rounding, where an honest algorithm stays within 16. The same values in float64 give `want`. Probably a running total is kept in too narrow a dtype."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=8.28e+03, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
