# Found by tensorhound in torch.cumprod (torch 2.16.0+cu132): has a second derivative that differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input):
    return torch.cumprod(input, 0)

input = torch.full((2,), 1e-08, dtype=torch.float32)
want = torch.autograd.functional.jacobian(lambda input: weighted_sum(torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input), 1), input, create_graph=input.requires_grad), 1), input.double(), create_graph=input.double().requires_grad)
got = torch.autograd.functional.jacobian(lambda input: weighted_sum(torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input), 1), input, create_graph=input.requires_grad), 1), input, create_graph=input.requires_grad)
message = "WRONG RESULT. Element [0] of the result is 48, and should be 49. That is 1.71e+05 budgets of rounding, where an honest algorithm stays within 256. The same values in float64 give `want`. Probably the formula loses digits, as by cancellation."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=0.0015, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
