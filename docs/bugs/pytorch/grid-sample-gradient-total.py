# Found by tensorhound in torch.nn.functional.grid_sample (torch 2.16.0+cu132): has a gradient that differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input, grid):
    return torch.nn.functional.grid_sample(input, grid)

input = torch.tensor([[[[1.0]]]], dtype=torch.bfloat16)
grid = torch.full((1, 3, 1000, 2), 1.0, dtype=torch.bfloat16)
want = torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input, grid.double()), 1), input.double(), create_graph=True)
got = torch.autograd.functional.jacobian(lambda input: weighted_sum(call(input, grid), 1), input, create_graph=True)
message = "WRONG RESULT. Element [0, 0, 0, 0] of result 0 is 512, and should be 752. That is 35.4 budgets of rounding, where an honest algorithm stays within 16. The same values in float64 give `want`. Probably a running total is kept in too narrow a dtype."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=109, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
