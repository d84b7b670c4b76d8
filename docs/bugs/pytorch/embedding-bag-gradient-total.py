# Found by tensorhound in torch.nn.functional.embedding_bag (torch 2.16.0+cu132): has a gradient that differs from float64. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.functional

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input, weight, offsets):
    return torch.nn.functional.embedding_bag(input, weight, offsets=offsets)

input = torch.full((414,), 1, dtype=torch.int64)
weight = torch.full((2, 1), 1.0, dtype=torch.bfloat16)
offsets = torch.full((2,), 0, dtype=torch.int64)
want = torch.autograd.functional.jacobian(lambda weight: weighted_sum(call(input, weight, offsets), 1), weight.double(), create_graph=True)
got = torch.autograd.functional.jacobian(lambda weight: weighted_sum(call(input, weight, offsets), 1), weight, create_graph=True)
message = "WRONG RESULT. Element [1, 0] of the result is 8, and should be 7. That is 18.3 budgets of rounding, where an honest algorithm stays within 16. The same values in float64 give `want`. Probably a running total is kept in too narrow a dtype."
print(f"got  {got.flatten()[1]}\nwant {want.flatten()[1]}")
torch.testing.assert_close(got, want, rtol=0, atol=0.875, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
