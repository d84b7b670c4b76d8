# Found by tensorhound in torch.erf (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input):
    return torch.erf(input)

input = torch.tensor(1e-08, dtype=torch.bfloat16)
want = call(input.double())
got = call(input)
message = "WRONG RESULT. The result is 0, and should be 1.12970137e-08. That is 65 budgets of rounding, where an honest algorithm stays within 16. The same values in float64 give `want`. Probably the formula loses digits, as by cancellation."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=2.78e-09, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
