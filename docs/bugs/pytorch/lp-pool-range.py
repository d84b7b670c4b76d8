# Found by tensorhound in torch.nn.functional.lp_pool1d (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional

def call(input):
    return torch.nn.functional.lp_pool1d(input, 8, 1)

input = torch.tensor([[0.8, 0.92, 1.0], [0.1, 0.0, 0.78]], dtype=torch.float16)
want = call(input.double())
got = call(input)
message = "WRONG RESULT. Element [1, 0] of the result is 0, and should be 0.0999755859. That is 151 budgets of rounding, where an honest algorithm stays within 16. The same values in float64 give `want`."
print(f"got  {got.flatten()[3]}\nwant {want.flatten()[3]}")
torch.testing.assert_close(got, want, rtol=0, atol=0.0365, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
