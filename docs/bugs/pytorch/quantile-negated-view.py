# Found by tensorhound in torch.quantile (torch 2.16.0+cu132): is wrong on a conjugated or negated view. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input, q):
    return torch.quantile(input, q)

input = torch.tensor([1.0, 0.0, 2.0, -2.0], dtype=torch.float32)
q = torch.tensor(1.0, dtype=torch.float32)
want = call(input, q)
got = call(torch._neg_view(-input), torch._neg_view(-q))
message = "WRONG RESULT. The result is -2, and should be 2. That is 3.78e+06 budgets of rounding, where an honest algorithm stays within 256. Contiguous copies of the same values give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=0.000271, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
