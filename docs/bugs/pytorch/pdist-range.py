# Found by tensorhound in torch.nn.functional.pdist (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional

def call(input):
    return torch.nn.functional.pdist(input, p=10.0)

input = torch.tensor([[2e-09], [3e-09]], dtype=torch.float32)
want = call(input.double())
got = call(input)
message = "WRONG RESULT. Element [0] of the result is 0, and should be 1.00000008e-09. That is 1.06e+06 budgets of rounding, where an honest algorithm stays within 256. The same values in float64 give `want`. Probably the formula loses digits, as by cancellation."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=2.41e-13, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
