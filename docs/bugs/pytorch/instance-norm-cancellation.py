# Found by tensorhound in torch.nn.functional.instance_norm (torch 2.16.0+cu132): differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional

def call(input, running_mean, running_var):
    return torch.nn.functional.instance_norm(input, running_mean=running_mean, running_var=running_var)

input = torch.tensor([[[1001.0, 1000.0]]], dtype=torch.float32)
running_mean = torch.tensor([1.0], dtype=torch.float32)
running_var = torch.tensor([1.0], dtype=torch.float32)
want = call(input.double(), running_mean.double(), running_var.double())
got = call(input, running_mean, running_var)
message = "WRONG RESULT. Element [0, 0, 0] of the result is 0.999944687, and should be 0.999980001. That is 277 budgets of rounding, where an honest algorithm stays within 256. The same values in float64 give `want`. Probably the formula loses digits, as by cancellation."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=3.26e-05, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
