# Found by tensorhound in torch.add (torch 2.16.0+cu132): differs on sparse tensors. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def call(input, other):
    return torch.add(input, other, alpha=0)

input = torch.full((2, 1), 1.0, dtype=torch.float32)
other = torch.full((2, 1), 1, dtype=torch.int64)
want = call((input * (torch.arange(input.numel()).view(input.shape) * 3 % 5 < 3)), other).to_dense()
got = call((input * (torch.arange(input.numel()).view(input.shape) * 3 % 5 < 3)).to_sparse_csr(), other).to_dense()
message = "WRONG RESULT. Element [1, 0] of the result is 1, and should be 0. That is over a billion budgets of rounding, where an honest algorithm stays within 256. Dense tensors of the same values give `want`."
print(f"got  {got.flatten()[1]}\nwant {want.flatten()[1]}")
torch.testing.assert_close(got, want, rtol=0, atol=6.01e-05, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
