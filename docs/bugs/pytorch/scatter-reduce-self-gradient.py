# Found by tensorhound in torch.scatter_reduce (torch 2.16.0+cu132): has a wrong gradient. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch

def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(input, index, src):
    return torch.scatter_reduce(input, 0, index, src, "amax", include_self=False)

input = torch.full((2,), 1.0, dtype=torch.float64)
index = torch.tensor(1, dtype=torch.int64)
src = torch.tensor(1.0, dtype=torch.float64)
units = torch.eye(src.numel()).to(src).view(-1, *src.shape)
want = torch.stack([weighted_sum(call(input, index, src + 1e-06 * unit), 1) - weighted_sum(call(input, index, src - 1e-06 * unit), 1) for unit in units]).view_as(src) / (1e-06 + 1e-06)
got = torch.autograd.functional.jacobian(lambda src: weighted_sum(call(input, index, src), 1), src, create_graph=src.requires_grad)
message = "WRONG RESULT. Result 1 is 3.5, and should be 7.000000000090267. That is over a billion budgets of rounding, where an honest algorithm stays within 7.88e+05. The function is smooth here, and its finite differences give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=0.0007, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
