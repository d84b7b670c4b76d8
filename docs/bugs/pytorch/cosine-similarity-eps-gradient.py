# Found by tensorhound in torch.nn.CosineSimilarity (torch 2.16.0+cu132): has a wrong gradient. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn

def built(construct, x):
    torch.manual_seed(0)
    return construct().to(x.dtype)
def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(x1, x2):
    return built(lambda: torch.nn.CosineSimilarity(eps=2.0), x1)(x1, x2)

x1 = torch.tensor([[1.0]], dtype=torch.float64)
x2 = torch.tensor(1, dtype=torch.int64)
units = torch.eye(x1.numel()).to(x1).view(-1, *x1.shape)
want = torch.stack([weighted_sum(call(x1 + 1e-06 * unit, x2), 1) - weighted_sum(call(x1 - 1e-06 * unit, x2), 1) for unit in units]).view_as(x1) / (1e-06 + 1e-06)
got = torch.autograd.functional.jacobian(lambda x1: weighted_sum(call(x1, x2), 1), x1, create_graph=x1.requires_grad)
message = "WRONG RESULT. Element [0, 0] of the result is 0.125, and should be 0.2499999999933111. That is over a billion budgets of rounding, where an honest algorithm stays within 7.21e+06. The function is smooth here, and its finite differences give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=0.0001, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
