# Found by tensorhound in torch.mv (torch 2.16.0+cu132): differs on sparse tensors. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input, vec):
    return torch.mv(input, vec)

input = torch.full((1, 513), 1.0, dtype=torch.bfloat16)
vec = torch.full((513,), 1.0, dtype=torch.bfloat16)
want = call((input * (torch.arange(input.numel()).view(input.shape) * 3 % 5 < 3)), vec).to_dense()
got = call((input * (torch.arange(input.numel()).view(input.shape) * 3 % 5 < 3)).to_sparse(), vec).to_dense()
message = "WRONG RESULT. Element [0] of the result is 256, and should be 308. That is 19.7 budgets of rounding, where an honest algorithm stays within 16. Dense tensors of the same values give `want`. Probably a running total is kept in too narrow a dtype."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=42.2, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
