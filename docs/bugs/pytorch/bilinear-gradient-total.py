# Found by tensorhound in torch.bilinear (torch 2.16.0+cu132): has a gradient that differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input1, input2, weight, bias):
    return torch.bilinear(input1, input2, weight, bias=bias)

input1 = torch.tensor([1.0], dtype=torch.bfloat16)
input2 = torch.tensor([1.0], dtype=torch.bfloat16)
weight = torch.full((1025, 1, 1), 1.0, dtype=torch.bfloat16)
bias = torch.full((1025, 1), 1.0, dtype=torch.bfloat16)
want = torch.autograd.functional.jacobian(lambda input1: weighted_sum(call(input1, input2.double(), weight.double(), bias.double()), 1), input1.double(), create_graph=True)
got = torch.autograd.functional.jacobian(lambda input1: weighted_sum(call(input1, input2, weight, bias), 1), input1, create_graph=True)
message = "WRONG RESULT. Element [0] of result 0 is 524288, and should be 1050631. That is 25.9 budgets of rounding, where an honest algorithm stays within 16. The same values in float64 give `want`. Probably a running total is kept in too narrow a dtype."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=3.25e+05, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
