# Found by tensorhound in torch.nn.utils.get_total_norm (torch 2.16.0+cu132): differs on sparse tensors. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn.utils

def call(tensors_0):
    return torch.nn.utils.get_total_norm((tensors_0,), norm_type=-1.0)

tensors_0 = torch.full((2,), 1.0, dtype=torch.float32)
want = call((tensors_0 * (torch.arange(tensors_0.numel()).view(tensors_0.shape) * 3 % 5 < 3))).to_dense()
got = call((tensors_0 * (torch.arange(tensors_0.numel()).view(tensors_0.shape) * 3 % 5 < 3)).to_sparse()).to_dense()
message = "WRONG RESULT. The result is 1, and should be 0. That is over a billion budgets of rounding, where an honest algorithm stays within 256. Dense tensors of the same values give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=3.01e-36, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
