# Found by tensorhound in torch.linalg.solve_triangular (torch 2.16.0+cu132): is wrong on a conjugated or negated view. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.linalg

def call(input, B):
    return torch.linalg.solve_triangular(input, B, upper=False)

input = torch.tensor([[1.0]], dtype=torch.float32)
B = torch.tensor([[1.0]], dtype=torch.float16)
want = call(input, B)
got = call(torch._neg_view(-input), torch._neg_view(-B))
message = "WRONG RESULT. Element [0, 0] of the result is -1, and should be 1. That is 530 budgets of rounding, where an honest algorithm stays within 16. Contiguous copies of the same values give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=0.0604, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
